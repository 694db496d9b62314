/* Algorithm 4 of Oliveira, Aranha, López and Rodríguez-Henríquez, SAC 2014: regular recoding. Where
 * tau has norm 4, it is Algorithm 3 of "Koblitz curves over quadratic fields". */
#ifndef REGULAR_RECODE_H
#define REGULAR_RECODE_H

#include "curve/digits.h"

/* A step subtracts a digit and divides by tau^(w-1), which has this many bits of norm. */
#define REGULAR_STEP_BITS (ZTAU_BITS * (DIGIT_WIDTH - 1))

/* With T = |tau|^(w-1), and D the largest |alpha_u|, L steps leave an odd r0 and
 *
 *   |r| < |rho|/T^L + D/(T - 1).
 *
 * r serves as the last digit if that is at most R, the least |r| of an odd r that is no digit. So
 * it does if the steps remove the bits of n and 2 log2(c/(R - D/(T - 1))) more, with |rho| < c
 * sqrt(n). That is rounded up below. K-283 with w = 5 takes 70 steps, where the paper takes 72.
 *
 *          q = 2, c = 1.02         q = 4, c = 1.25
 *   w      2   3   4   5   6       2   3   4
 *   D^2    1   2   8  16  29       4  19  94
 *   R^2    7   4   7   9  22       6  19  69
 *
 * With the digits ±1 alone, each step changes the parity of r1. An odd L makes it even, and only so
 * rules out the smaller remainders ±1 ± tau. */
#if ZTAU_NORM == 2
#define REGULAR_EXTRA_BITS                                                                         \
    (DIGIT_WIDTH == 2   ? 5                                                                        \
     : DIGIT_WIDTH == 3 ? 2                                                                        \
     : DIGIT_WIDTH == 4 ? 0                                                                        \
     : DIGIT_WIDTH == 5 ? -1                                                                       \
                        : -3)
#else
#define REGULAR_EXTRA_BITS (DIGIT_WIDTH == 2 ? 3 : DIGIT_WIDTH == 3 ? -2 : -4)
#endif
#define REGULAR_BITS (CURVE_ORDER_BITS + REGULAR_EXTRA_BITS)
#define REGULAR_STEPS                                                                              \
    (((REGULAR_BITS + REGULAR_STEP_BITS - 1) / REGULAR_STEP_BITS) | (DIGIT_COUNT == 1))

/* Makes both coordinates of rho odd, as lines 2 and 3 of Algorithm 5 do, by adding steps[0] +
 * steps[1] tau. A step is 0, or ±1 away from zero. Constant-time. */
void regular_make_odd(int32_t steps[2], ztau *rho);

/* Writes odd digits u_i such that rho is the sum of alpha_(u_i) tau^((w-1) i), in constant time.
 * rho is a result of ztau_partmod, made odd. */
void regular_recode(int8_t digits[REGULAR_STEPS + 1], const ztau *rho);

/* The same, one digit at a time: returns u_i and takes it out of r, which for i = 0 is rho. */
int32_t regular_next_digit(ztau *r, int i);

#endif
