/* Algorithm 23: the fixed-base window TNAF method. Cost: m/7 additions and m Frobenius maps. */
#include "tau_adic.h"

enum { W = 6 };

static affine_point table[DIGIT_COUNT_W(W)];

int lb_init(void) {
    tau_table_var(table, &CURVE_GENERATOR, W);
    return 0;
}

void multiply_base_var(affine_point *r, const uint8_t *k) {
    tau_multiply_var(r, k, table, W);
}
