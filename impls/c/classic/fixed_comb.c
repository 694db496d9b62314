/* Algorithm 17: the fixed-base comb method. Cost: about m/4 additions and m/4 doublings. */
#include "method.h"

enum { W = 4, D = (CURVE_ORDER_BITS + W - 1) / W };

static affine_point table[1 << W]; /* [a_(w-1), ..., a_0]G, the sum of a_j 2^(jd) G */

/* Step 1. */
int lb_init(void) {
    point q = POINT_INFINITY;
    point_add_mixed_var(&q, &CURVE_GENERATOR);
    table[0] = AFFINE_INFINITY;
    for (int j = 0; j < W; j++) {
        for (int i = 0; j > 0 && i < D; i++) {
            point_double_var(&q);
        }
        affine_point tooth;
        point_to_affine_var(&tooth, &q);
        for (int a = 0; a < 1 << j; a++) {
            affine_add_var(&table[(1 << j) + a], &table[a], &tooth);
        }
    }
    return 0;
}

/* Steps 2 to 5. Column i holds the bits i, i + d, i + 2d, ... of k. */
void multiply_base_var(affine_point *r, const uint8_t *k) {
    point q = POINT_INFINITY;
    for (int i = D - 1; i >= 0; i--) {
        point_double_var(&q);
        point_add_mixed_var(&q, &table[scalar_bits(k, i, W, D)]);
    }
    point_to_affine_var(r, &q);
}
