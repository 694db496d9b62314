#include "recode.h"

/* Its sign if a coordinate is even, and otherwise 0. */
static int32_t step_to_odd(const uint32_t coordinate[ZTAU_LIMBS]) {
    int32_t sign = ct_negate_if(ztau_is_negative(coordinate), 1);
    return ct_select(ct_is_odd(coordinate[0]), 0, sign);
}

void regular_make_odd(int32_t steps[2], ztau *rho) {
    steps[0] = step_to_odd(rho->r0);
    steps[1] = step_to_odd(rho->r1);
    ztau_add_small(rho, steps[0], steps[1]);
}

int32_t regular_next_digit(ztau *r, int i) {
    /* In place of lines 14-22: what is left at the end is a digit, and its residue names it. */
    if (i == REGULAR_STEPS) {
        return digit_signed_residue(r);
    }

    /* Lines 6-8. r - alpha_u has the residue q^(w-1), so tau divides it w - 1 times, and the
     * quotient is odd again. That is why no digit is zero. */
    int32_t u = digit_residue(r) - (1 << REGULAR_STEP_BITS);
    digit_subtract(r, u);
    ztau_divide(r, DIGIT_WIDTH - 1); /* Lines 10-12. */
    return u;
}

void regular_recode(int8_t digits[REGULAR_STEPS + 1], const ztau *rho) {
    ztau r = *rho;
    for (int i = 0; i <= REGULAR_STEPS; i++) {
        digits[i] = (int8_t)regular_next_digit(&r, i);
    }
}
