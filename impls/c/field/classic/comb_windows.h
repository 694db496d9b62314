/* Algorithm 4: the left-to-right comb with windows of width 4, for operands of any fixed length. */
#ifndef COMB_WINDOWS_H
#define COMB_WINDOWS_H

#include "polynomial.h"

/* c = a b, where both have degree below `bits` <= m. In each field, and in each quarter of one, the
 * last word of b has three bits to spare, so that B_u is no longer than b. */
ALWAYS_INLINE void comb_windows(uint64_t *c, const uint64_t *a, const uint64_t *b, int bits) {
    const int t = WORDS_FOR(bits), product_words = WORDS_FOR(2 * bits - 1);

    /* Step 1. */
    uint64_t multiples[16][GF_WORDS], shifted[GF_WORDS];
    poly_copy(shifted, b, t);
    EACH_WORD for (int i = 0; i < t; i++) {
        multiples[0][i] = 0;
    }
    UNROLL for (int power = 0; power < 4; power++) {
        for (int u = 0; u < 1 << power; u++) {
            EACH_WORD for (int i = 0; i < t; i++) {
                multiples[(1 << power) + u][i] = multiples[u][i] ^ shifted[i];
            }
        }
        poly_shift_left(shifted, t, 1);
    }

    /* Steps 2 and 3. The high windows of the last word are empty. */
    uint64_t sum[2 * GF_WORDS] = {0};
    for (int k = t > 1 ? 15 : (bits - 1) / 4; k >= 0; k--) {
        poly_shift_left(sum, product_words, 4);
        EACH_WORD for (int j = 0; j < t; j++) {
            if (j < t - 1 || 64 * j + 4 * k < bits) {
                poly_add(sum + j, multiples[a[j] >> 4 * k & 15], t);
            }
        }
    }
    poly_copy(c, sum, product_words);
}

#endif
