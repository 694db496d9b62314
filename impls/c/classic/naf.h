/* Algorithms 12 and 14, for any width. With w = 2 they give the NAF and Algorithm 13. */
#ifndef CLASSIC_NAF_H
#define CLASSIC_NAF_H

#include "method.h"

/* Algorithm 12: writes NAF_w(k) into digits that are all 0, and returns its length.
 *
 * Subtracting a digit clears w bits of k and may carry 1 into the rest. So k needs no arithmetic:
 * what is left of it at position i is (k >> i) + carry. */
static inline int naf_recode_var(int8_t digits[CURVE_ORDER_BITS + 1], const uint8_t *k, int w) {
    int t = scalar_length_var(k), length = 0, carry = 0;
    for (int i = 0; i < t || carry;) {
        if (scalar_bit(k, i) == carry) {
            i++;
        } else {
            int residue = scalar_bits(k, i, w, 1) + carry;
            carry = residue >> (w - 1);
            digits[i] = (int8_t)(residue - (carry << w));
            length = i + 1;
            i += w;
        }
    }
    return length;
}

/* Steps 2 to 4 of Algorithm 14: r = kP, where table[i/2] = iP for each odd i below 2^(w-1). */
static inline void naf_multiply_var(affine_point *r, const uint8_t *k, const affine_point *table,
                                    int w) {
    int8_t digits[CURVE_ORDER_BITS + 1] = {0};
    point q = POINT_INFINITY;
    for (int i = naf_recode_var(digits, k, w) - 1; i >= 0; i--) {
        point_double_var(&q);
        point_add_digit_var(&q, table, digits[i]);
    }
    point_to_affine_var(r, &q);
}

#endif
