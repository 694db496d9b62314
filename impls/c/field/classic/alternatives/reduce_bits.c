/* Algorithm 5: reduction one bit at a time. */
#include "../polynomial.h"

/* The words of u_k = z^k (f - z^m): two, or three for the trinomials. */
#define TAIL_WORDS WORDS_FOR(GF_TAIL_TERMS[GF_TAIL_COUNT - 1] + 64)

void poly_reduce(gf r, const uint64_t product[PRODUCT_WORDS]) {
    /* Step 1, on the first call, which leaves lb_init to the point multiplication. */
    static uint64_t u[64][3];
    if (u[0][0] == 0) {
        for (int k = 0; k < 64; k++) {
            poly_add_tail(u[k], TAIL_WORDS, 1, k);
        }
    }

    /* Step 2, where i = m + 64 j + k. No u_k reaches the other 63 bits of the same j. */
    uint64_t c[PRODUCT_WORDS];
    poly_copy(c, product, PRODUCT_WORDS);
    EACH_WORD for (int j = GF_WORDS - 1; j >= 0; j--) {
        uint64_t bits = poly_word_at(c, PRODUCT_WORDS, GF_DEGREE + 64 * j);
        for (int k = j == GF_WORDS - 1 ? (GF_DEGREE - 2) % 64 : 63; k >= 0; k--) {
            poly_add_if(bit_mask(bits, k), c + j, u[k], TAIL_WORDS);
        }
    }
    poly_truncate(c, GF_DEGREE);
    gf_from_words(r, c);
}
