/* What a method of point multiplication defines. A manifest chooses it by its file.
 *
 * A scalar is LB_SCALAR_BYTES big-endian bytes in [1, n - 1]. A point has order n, and is not the
 * result. EVERY METHOD LEAKS k, as the paper's do. */
#ifndef CLASSIC_METHOD_H
#define CLASSIC_METHOD_H

#include <ladderboard.h>

#include "point.h"

/* r = kP */
void multiply_var(affine_point *r, const uint8_t *k, const affine_point *p);

/* r = kG. A method that stores points also defines lb_init, which computes them. */
void multiply_base_var(affine_point *r, const uint8_t *k);

/* Bit i of k, which is 0 past the end. */
static inline int scalar_bit(const uint8_t *k, unsigned i) {
    return i < 8 * LB_SCALAR_BYTES ? k[LB_SCALAR_BYTES - 1 - i / 8] >> i % 8 & 1 : 0;
}

/* The integer whose `count` bits are those of k from bit `first` up, `stride` apart. */
static inline int scalar_bits(const uint8_t *k, int first, int count, int stride) {
    int bits = 0;
    for (int j = 0; j < count; j++) {
        bits |= scalar_bit(k, first + j * stride) << j;
    }
    return bits;
}

/* The paper's t: the number of bits in k. */
static inline int scalar_length_var(const uint8_t *k) {
    int t = CURVE_ORDER_BITS;
    while (t > 1 && !scalar_bit(k, t - 1)) {
        t--;
    }
    return t;
}

#endif
