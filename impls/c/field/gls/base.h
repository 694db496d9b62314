/* The base field GF(2^127) by itself, for inversion and the half-trace. An element is one block,
 * reduced modulo z f = z^128 + z^64 + z. Every function is constant-time. */
#ifndef GLS_BASE_H
#define GLS_BASE_H

#include "f127.h"

/* a b. The quadratic field reduces two halves at once, so it is given the product twice. */
static inline block base_mul(block a, block b) {
    block low = clmul(a, b, 0), high = clmul(a, b, 1);
    block middle = clmul(a ^ block_straddle(a, a), b ^ block_straddle(b, b), 0) ^ low ^ high;
    gf_wide product = {{low, low}, {middle, middle}, {high, high}};
    block r[2];
    gf_reduce_wide(r, &product);
    return gf_half(r, 0);
}

/* a^(2^times). If the high word squares to (c2, c3) and t = c2 + c3, then it reduces to
 * (t, c3) z + (0, t). */
static inline block base_sqr_times(block a, int times) {
    const block zero = {0, 0}, high_word = {0, UINT64_MAX};
    for (int i = 0; i < times; i++) {
        block high = clmul_square(a, 1);
        block folded = high ^ block_straddle(high, zero);
        a = clmul_square(a, 0) ^ (high & high_word) ^ block_straddle(zero, high);
        a ^= folded + folded;
    }
    return a;
}

/* The form of a with degree below 127. */
static inline block base_normalise(block a) {
    uint64_t excess = a[1] >> 63;
    return a ^ (block){excess << 63 | excess, excess << 63};
}

/* Tr(a), as 0 or 1. Of the powers of z up to z^127, only the first and the last have trace 1. */
static inline uint64_t base_trace(block a) {
    return (a[0] ^ a[1] >> 63) & 1;
}

#endif
