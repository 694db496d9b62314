/* Algorithm 21 of Hankerson, López and Menezes, CHES 2000: the width-w TNAF. For w = 2 it is
 * Algorithm 18, the TNAF. */
#ifndef WINDOW_RECODE_H
#define WINDOW_RECODE_H

#include "curve/digits.h"

/* Each position divides |r| by sqrt(2), and one in w at most adds a digit to it. So at the end of
 * the window that holds position m - 1 the norm of r is at most 3, which takes 2 more digits. For
 * w = 2 it is at most 4, which takes 4. */
#define WINDOW_MAX_LENGTH (GF_DEGREE + 7)

/* Writes digits u_i, each 0 or odd, such that rho is the sum of alpha_(u_i) tau^i, and returns
 * their number. Of any w in a row, at most one is not 0. |rho| < 1.02 sqrt(n), and 2 <= w <= 6. */
int window_recode_w_var(int8_t digits[WINDOW_MAX_LENGTH], const ztau *rho, int w);

static inline int window_recode_var(int8_t digits[WINDOW_MAX_LENGTH], const ztau *rho) {
    return window_recode_w_var(digits, rho, DIGIT_WIDTH);
}

#endif
