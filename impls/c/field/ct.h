/* Constant-time primitives. Every decision on a secret in the catalogue is one of these masks. */
#ifndef CT_H
#define CT_H

#include <stdint.h>

/* All ones for true, zero for false. */
typedef uint64_t ct_mask;

/* x, with what the optimiser knows of it erased. A compiler that can see that a mask has only two
 * values may turn the arithmetic on it back into a branch. */
static inline uint64_t ct_barrier(uint64_t x) {
    __asm__("" : "+r"(x));
    return x;
}

/* Whether the lowest bit of x is set. */
static inline ct_mask ct_is_odd(uint64_t x) {
    return ct_barrier(-(x & 1));
}

/* Whether x < 0. */
static inline ct_mask ct_is_negative(int64_t x) {
    return ct_is_odd((uint64_t)x >> 63);
}

/* Whether x = 0. Only then does subtracting 1 set a top bit that x lacks. */
static inline ct_mask ct_is_zero(uint64_t x) {
    return ct_is_odd((~x & (x - 1)) >> 63);
}

/* Whether x = y. */
static inline ct_mask ct_equal(uint64_t x, uint64_t y) {
    return ct_is_zero(x ^ y);
}

/* mask ? x : y */
static inline int32_t ct_select(ct_mask mask, int32_t x, int32_t y) {
    return y ^ ((x ^ y) & (int32_t)mask);
}

/* mask ? -x : x */
static inline int32_t ct_negate_if(ct_mask mask, int32_t x) {
    return ct_select(mask, -x, x);
}

#endif
