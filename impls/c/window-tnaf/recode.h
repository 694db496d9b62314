/* Algorithm 21 of Hankerson, López and Menezes, CHES 2000: the width-w TNAF. */
#ifndef WINDOW_RECODE_H
#define WINDOW_RECODE_H

#include "curve/digits.h"

/* Each position divides |r| by sqrt(2), and one in w at most adds 4 to it. So at the end of the
 * window that holds position m - 1, |r| < sqrt(2): what is left is 0 or the single digit ±1. */
#define WINDOW_MAX_LENGTH (GF_DEGREE + DIGIT_WIDTH)

/* Writes digits u_i, each 0 or odd, such that rho is the sum of alpha_(u_i) tau^i, and returns
 * their number. Of any w in a row, at most one is not 0. |rho| < 1.02 sqrt(n). */
int window_recode_var(int8_t digits[WINDOW_MAX_LENGTH], const ztau *rho);

#endif
