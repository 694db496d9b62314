#include "recode.h"

int window_recode_w_var(int8_t digits[WINDOW_MAX_LENGTH], const ztau *rho, int w) {
    ztau r = *rho;
    int length = 0;
    while (!ztau_is_zero(&r)) {
        int32_t u = 0;
        if (r.r0[0] & 1) {
            /* Step 2.1, with the signed residue: tau^w then divides r - alpha_u. */
            u = digit_signed_residue_w(&r, w);
            digit_subtract_w(&r, u, w);
        }
        digits[length++] = (int8_t)u;
        ztau_divide(&r, 1); /* Step 2.3. */
    }
    return length;
}
