/* point.h in affine coordinates: every operation is formula (1). */
#include "../point.h"

void point_to_affine_var(affine_point *r, const point *q) {
    gf_copy(r->x, gf_is_zero(q->z) ? GF_ZERO : q->x);
    gf_copy(r->y, q->y);
}

void point_add_mixed_var(point *q, const affine_point *p) {
    affine_point sum;
    point_to_affine_var(&sum, q);
    affine_add_var(&sum, &sum, p);
    gf_copy(q->x, sum.x);
    gf_copy(q->y, sum.y);
    gf_copy(q->z, affine_is_infinity(&sum) ? GF_ZERO : GF_ONE);
}

void point_add_var(point *q, const point *p) {
    affine_point term;
    point_to_affine_var(&term, p);
    point_add_mixed_var(q, &term);
}

void point_double_var(point *q) {
    point_add_var(q, q);
}

void point_frobenius(point *q) {
    gf_sqr(q->x, q->x);
    gf_sqr(q->y, q->y);
}
