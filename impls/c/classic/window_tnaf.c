/* Algorithm 22: the window TNAF method. Cost: 7 + m/6 additions and m Frobenius maps. */
#include "tau_adic.h"

enum { W = 5 };

void multiply_var(affine_point *r, const uint8_t *k, const affine_point *p) {
    affine_point table[DIGIT_COUNT_W(W)];
    tau_table_var(table, p, W);
    tau_multiply_var(r, k, table, W);
}
