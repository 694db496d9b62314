/* Multiplication by Algorithm 4, the paper's fastest. */
#include "comb_windows.h"

void gf_mul(gf r, const gf x, const gf y) {
    uint64_t a[GF_WORDS], b[GF_WORDS], c[PRODUCT_WORDS];
    gf_to_words(a, x);
    gf_to_words(b, y);
    comb_windows(c, a, b, GF_DEGREE);
    poly_reduce(r, c);
}
