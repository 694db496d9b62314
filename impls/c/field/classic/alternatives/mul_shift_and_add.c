/* Algorithm 1: right-to-left shift-and-add, which reduces as it goes. */
#include "../polynomial.h"

void gf_mul(gf r, const gf x, const gf y) {
    uint64_t a[GF_WORDS], b[GF_WORDS], c[GF_WORDS] = {0}, f[GF_WORDS] = {0};
    gf_to_words(a, x);
    gf_to_words(b, y);
    poly_add_word(f, GF_WORDS, 1, GF_DEGREE);
    poly_add_tail(f, GF_WORDS, 1, 0);

    for (unsigned i = 0; i < GF_DEGREE; i++) {
        poly_add_if(bit_mask(a[i / 64], i % 64), c, b, GF_WORDS);
        poly_shift_left(b, GF_WORDS, 1);
        poly_add_if(bit_mask(b[GF_WORDS - 1], GF_DEGREE % 64), b, f, GF_WORDS);
    }
    gf_from_words(r, c);
}
