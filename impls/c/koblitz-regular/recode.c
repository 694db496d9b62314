#include "recode.h"

void regular_recode(int8_t digits[REGULAR_STEPS + 1], const ztau *rho) {
    ztau r = *rho;
    for (int i = 0; i < REGULAR_STEPS; i++) {
        /* Lines 6-8. r - alpha_u is 2^(w-1) modulo tau^w, so tau divides it exactly w - 1 times,
         * and the quotient is odd again. That is why no digit is zero. */
        int32_t u = digit_residue(&r) - (1 << (DIGIT_WIDTH - 1));
        digit_subtract(&r, u);
        digits[i] = (int8_t)u;

        ztau_divide(&r, DIGIT_WIDTH - 1); /* Lines 10-12. */
    }
    /* In place of lines 14-22: what is left is a digit, and its residue names it. */
    digits[REGULAR_STEPS] = (int8_t)digit_signed_residue(&r);
}
