/* Algorithm 16: the fixed-base windowing method. Cost: about m/6 + 62 additions, of which the 62
 * are not in mixed coordinates. */
#include "method.h"

enum { W = 6, D = (CURVE_ORDER_BITS + W - 1) / W };

static affine_point table[D]; /* P_i = 2^(wi) G */

/* Step 1. */
int lb_init(void) {
    point q = POINT_INFINITY;
    point_add_mixed_var(&q, &CURVE_GENERATOR);
    for (int i = 0; i < D; i++) {
        point_to_affine_var(&table[i], &q);
        for (int j = 0; j < W; j++) {
            point_double_var(&q);
        }
    }
    return 0;
}

void multiply_base_var(affine_point *r, const uint8_t *k) {
    uint8_t digits[D];
    for (int i = 0; i < D; i++) {
        digits[i] = (uint8_t)scalar_bits(k, W * i, W, 1);
    }

    /* Steps 2 and 3. */
    point a = POINT_INFINITY, b = POINT_INFINITY;
    for (int j = (1 << W) - 1; j >= 1; j--) {
        for (int i = 0; i < D; i++) {
            if (digits[i] == j) {
                point_add_mixed_var(&b, &table[i]);
            }
        }
        point_add_var(&a, &b);
    }
    point_to_affine_var(r, &a);
}
