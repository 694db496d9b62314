/* Algorithm 4 of Oliveira, Aranha, López and Rodríguez-Henríquez, SAC 2014: regular recoding. */
#ifndef REGULAR_RECODE_H
#define REGULAR_RECODE_H

#include "curve/digits.h"

/* A step subtracts a digit and divides by tau^4, which takes |r| to at most (|r| + 4)/4. On K-283,
 * 70 steps so leave less than 1.02 sqrt(n)/4^70 + 4/3 < 3. Every element that small with odd r0 is
 * some alpha_u, and serves as the last digit. The paper takes ceil((m + 2)/4) = 72 steps. */
#define REGULAR_STEPS 70
_Static_assert(CURVE_ORDER_BITS <= 4 * REGULAR_STEPS + 1, "The expansion is too short for n.");

/* Writes odd digits u_i such that rho is the sum of alpha_(u_i) tau^((w-1) i), in constant time.
 * rho has odd r0, and |rho| < 1.02 sqrt(n). */
void regular_recode(int8_t digits[REGULAR_STEPS + 1], const ztau *rho);

#endif
