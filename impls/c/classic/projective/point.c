/* point.h in López-Dahab coordinates: formulas (3) and (4), and a general addition. */
#include "../point.h"

void point_to_affine_var(affine_point *r, const point *q) {
    if (gf_is_zero(q->z)) {
        *r = AFFINE_INFINITY;
    } else {
        ld_to_affine(r, q, 1);
    }
}

void point_add_mixed_var(point *q, const affine_point *p) {
    if (!affine_is_infinity(p)) {
        ld_add_mixed_var(q, q, p);
    }
}

void point_add_var(point *q, const point *p) {
    ld_add_var(q, q, p);
}

void point_double_var(point *q) {
    if (!gf_is_zero(q->z)) {
        ld_double(q, q);
    }
}

void point_frobenius(point *q) {
    ld_frobenius(q, q);
}
