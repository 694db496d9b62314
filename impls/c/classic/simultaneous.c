/* Algorithm 24: simultaneous multiple point multiplication, or Shamir's trick.
 * Cost: 13 additions for the table, then about m/2 additions and m doublings. */
#include "method.h"

enum { W = 2, D = (CURVE_ORDER_BITS + W - 1) / W };

int lb_double_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *l, const uint8_t *q) {
    affine_point base, sum;
    affine_decode(&base, q);

    /* Step 1: iG + jQ, which is infinity for some small multiples Q of G. */
    affine_point table[1 << W][1 << W];
    table[0][0] = AFFINE_INFINITY;
    for (int i = 0; i < 1 << W; i++) {
        if (i > 0) {
            affine_add_var(&table[i][0], &table[i - 1][0], &CURVE_GENERATOR);
        }
        for (int j = 1; j < 1 << W; j++) {
            affine_add_var(&table[i][j], &table[i][j - 1], &base);
        }
    }

    /* Steps 2 to 5. */
    point r = POINT_INFINITY;
    for (int i = D - 1; i >= 0; i--) {
        for (int j = 0; j < W; j++) {
            point_double_var(&r);
        }
        point_add_mixed_var(&r, &table[scalar_bits(k, W * i, W, 1)][scalar_bits(l, W * i, W, 1)]);
    }
    point_to_affine_var(&sum, &r);
    affine_encode(out, &sum);
    return 0;
}
