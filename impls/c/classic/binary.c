/* Algorithm 11: the left-to-right binary method. Cost: m/2 additions and m doublings. */
#include "method.h"

void multiply_var(affine_point *r, const uint8_t *k, const affine_point *p) {
    point q = POINT_INFINITY;
    for (int i = scalar_length_var(k) - 1; i >= 0; i--) {
        point_double_var(&q);
        if (scalar_bit(k, i)) {
            point_add_mixed_var(&q, p);
        }
    }
    point_to_affine_var(r, &q);
}
