#include "tau_adic.h"

#include "window-tnaf/recode.h"

void tau_multiply_var(affine_point *r, const uint8_t *k, const affine_point *table, int w) {
    ztau rho;
    int8_t digits[WINDOW_MAX_LENGTH];
    ztau_partmod(&rho, k);

    point q = POINT_INFINITY;
    for (int i = window_recode_w_var(digits, &rho, w) - 1; i >= 0; i--) {
        point_frobenius(&q);
        point_add_digit_var(&q, table, digits[i]);
    }
    point_to_affine_var(r, &q);
}
