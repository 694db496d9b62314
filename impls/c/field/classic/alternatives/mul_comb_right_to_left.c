/* Algorithm 2: the right-to-left comb, which shifts B. */
#include "../polynomial.h"

void gf_mul(gf r, const gf x, const gf y) {
    uint64_t a[GF_WORDS], b[GF_WORDS + 1] = {0}, c[2 * GF_WORDS] = {0};
    gf_to_words(a, x);
    gf_to_words(b, y);

    /* Step 2. The high bits of the last word of A are empty. */
    for (int k = 0; k < 64; k++) {
        EACH_WORD for (int j = 0; j < GF_WORDS; j++) {
            if (j < GF_WORDS - 1 || k < GF_DEGREE % 64) {
                poly_add_if(bit_mask(a[j], k), c + j, b, GF_WORDS + 1);
            }
        }
        poly_shift_left(b, GF_WORDS + 1, 1);
    }

    uint64_t product[PRODUCT_WORDS]; /* c stays in registers only if its address stays here. */
    poly_copy(product, c, PRODUCT_WORDS);
    poly_reduce(r, product);
}
