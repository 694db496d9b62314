/* Multiplication by two levels of Karatsuba over the back end's word product.
 *
 * With y = z^128, write a = E(y) + z^64 O(y), where E has the even words of a (lane 0 of each
 * block) and O the odd ones (lane 1). Then
 *
 *   a b = E E' + z^64 ((E + O)(E' + O') + E E' + O O') + y O O'.
 *
 * Splitting by parity leaves every word product on a block boundary, so that only the middle term
 * is shifted. Cost for five words: 6 + 3 + 5 word products, where the schoolbook takes 25. */
#include "field.h"

/* c = c + a b, for polynomials in y whose `terms` coefficients are in one lane. Each pair of cross
 * terms is a_i b_j + a_j b_i = (a_i + a_j)(b_i + b_j) + a_i b_i + a_j b_j. */
ALWAYS_INLINE void accumulate(block *c, const gf a, const gf b, int terms, int lane) {
    block diagonal[GF_BLOCKS];
    UNROLL for (int i = 0; i < terms; i++) {
        diagonal[i] = clmul(a[i], b[i], lane);
        c[2 * i] ^= diagonal[i];
        UNROLL for (int j = 0; j < i; j++) {
            c[i + j] ^= clmul(a[i] ^ a[j], b[i] ^ b[j], lane) ^ diagonal[i] ^ diagonal[j];
        }
    }
}

void gf_mul(gf r, const gf a, const gf b) {
    const block zero = {0, 0};
    gf a_sum, b_sum;
    UNROLL for (int i = 0; i < GF_BLOCKS; i++) {
        /* A last word by itself is its own sum, and the compiler then multiplies it only once. */
        a_sum[i] = i < GF_WORDS / 2 ? a[i] ^ block_straddle(a[i], zero) : a[i];
        b_sum[i] = i < GF_WORDS / 2 ? b[i] ^ block_straddle(b[i], zero) : b[i];
    }

    block even[GF_WORDS] = {0}, odd[GF_WORDS] = {0}, sum[GF_WORDS] = {0};
    accumulate(even, a, b, GF_BLOCKS, 0);
    accumulate(odd, a, b, GF_WORDS / 2, 1);
    accumulate(sum, a_sum, b_sum, GF_BLOCKS, 0);

    block product[GF_WORDS], middle_below = zero, odd_below = zero;
    UNROLL for (int i = 0; i < GF_WORDS; i++) {
        block middle = sum[i] ^ even[i] ^ odd[i];
        product[i] = even[i] ^ block_straddle(middle_below, middle) ^ odd_below;
        middle_below = middle;
        odd_below = odd[i];
    }
    gf_reduce(r, product);
}
