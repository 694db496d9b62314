/* Algorithm 15: Montgomery's method as printed, which starts at the top set bit and branches on
 * each of the others. Cost: m steps of the ladder. */
#include "method.h"

#include "ladder.h"

void multiply_var(affine_point *r, const uint8_t *k, const affine_point *p) {
    /* Step 1: (P, 2P). In projective coordinates, formula (3) gives X2 = x^4 + b and Z2 = x^2. */
    point twice = POINT_INFINITY;
    point_add_mixed_var(&twice, p);
    point_double_var(&twice);
    x_point r1, r2;
    gf_copy(r1.x, p->x);
    gf_copy(r1.z, GF_ONE);
    gf_copy(r2.x, twice.x);
    gf_copy(r2.z, twice.z);

    /* Step 2. A step doubles its first point, and puts the sum in its second. */
    for (int i = scalar_length_var(k) - 2; i >= 0; i--) {
        if (scalar_bit(k, i)) {
            montgomery_step_var(&r2, &r1, p->x);
        } else {
            montgomery_step_var(&r1, &r2, p->x);
        }
    }

    /* Steps 3 and 4. */
    montgomery_recover_var(r, &r1, &r2, p);
}
