/* Integers of 128 bits in two's complement, for the chain's d and e. All is constant-time. */
#ifndef INTEGER_H
#define INTEGER_H

#include "curve/gls/glv.h"

typedef struct {
    uint64_t low, high;
} integer;

static const integer INTEGER_ZERO = {0, 0}, INTEGER_ONE = {1, 0};

static inline ct_mask integer_is_odd(integer a) {
    return ct_is_odd(a.low);
}

static inline ct_mask integer_is_zero(integer a) {
    return ct_is_zero(a.low | a.high);
}

static inline ct_mask integer_is_negative(integer a) {
    return ct_is_odd(a.high >> 63);
}

/* mask ? a : b */
static inline integer integer_select(ct_mask mask, integer a, integer b) {
    return (integer){b.low ^ ((a.low ^ b.low) & mask), b.high ^ ((a.high ^ b.high) & mask)};
}

/* a - b. The borrow is found without a comparison, which a compiler might turn into a branch. */
static inline integer integer_sub(integer a, integer b) {
    uint64_t low = a.low - b.low;
    uint64_t borrow = ((~a.low & b.low) | (~(a.low ^ b.low) & low)) >> 63;
    return (integer){low, a.high - b.high - borrow};
}

/* Whether a < b, for a, b >= 0. */
static inline ct_mask integer_less(integer a, integer b) {
    return integer_is_negative(integer_sub(a, b));
}

/* a/2, rounded down, for a >= 0. */
static inline integer integer_halve(integer a) {
    return (integer){a.low >> 1 | a.high << 63, a.high >> 1};
}

/* mask ? -a : a */
static inline integer integer_negate_if(ct_mask mask, integer a) {
    return integer_select(mask, integer_sub(INTEGER_ZERO, a), a);
}

static inline integer integer_abs(integer a) {
    return integer_negate_if(integer_is_negative(a), a);
}

/* Finds k1 = halves[0] and k2 = halves[1] with k1 + k2 lambda = k modulo n (section 3.2). */
static inline void integer_decompose(integer halves[2], const uint8_t *k) {
    glv_half split[2];
    glv_decompose(split, k, 0);
    for (int i = 0; i < 2; i++) {
        const uint32_t *limb = split[i].magnitude;
        integer magnitude = {limb[0] | (uint64_t)limb[1] << 32, limb[2] | (uint64_t)limb[3] << 32};
        halves[i] = integer_negate_if(split[i].negative, magnitude);
    }
}

#endif
