/* Algorithm 6: reduction one word at a time, for any of the five polynomials. */
#include "polynomial.h"

void poly_reduce(gf r, const uint64_t product[PRODUCT_WORDS]) {
    uint64_t c[PRODUCT_WORDS];
    poly_copy(c, product, PRODUCT_WORDS);

    /* Step 1. */
    EACH_WORD for (int i = PRODUCT_WORDS - 1; i >= GF_WORDS; i--) {
        poly_add_tail(c, PRODUCT_WORDS, c[i], 64 * i - GF_DEGREE);
    }

    /* Steps 2 to 5. */
    poly_add_tail(c, GF_WORDS, c[GF_WORDS - 1] >> GF_DEGREE % 64, 0);
    poly_truncate(c, GF_DEGREE);
    gf_from_words(r, c);
}
