/* ladder.h in affine coordinates, where Z is 0 or 1. Only the last R1 may be infinity, as it is for
 * k = n - 1. */
#include "../ladder.h"

/* Cost: 2I + 2M + 2S, or 1M less where b = 1. */
void montgomery_step_var(x_point *r0, x_point *r1, const gf x) {
    gf t;
    gf_add(t, r0->x, r1->x);
    if (gf_is_zero(t)) {
        gf_copy(r1->z, GF_ZERO);
    } else {
        gf_inv(t, t); /* Formula (5): x + t + t^2, where t = x0/(x0 + x1). */
        gf_mul(t, t, r0->x);
        gf_sqr(r1->x, t);
        gf_add(r1->x, r1->x, t);
        gf_add(r1->x, r1->x, x);
    }

    gf_sqr(r0->x, r0->x); /* x(2 R0) = x0^2 + b/x0^2 */
    gf_inv(t, r0->x);
    curve_mul_b(t, t);
    gf_add(r0->x, r0->x, t);
}

/* Formula (6): y0 = (x0 + x)((x0 + x)(x1 + x) + x^2 + y)/x + y. Cost: 1I + 3M + 1S. */
void montgomery_recover_var(affine_point *q, const x_point *r0, const x_point *r1,
                            const affine_point *p) {
    if (gf_is_zero(r1->z)) {
        affine_negate(q, p);
        return;
    }
    gf dx, t;
    gf_add(dx, r0->x, p->x);
    gf_add(t, r1->x, p->x);
    gf_mul(q->y, dx, t);
    gf_sqr(t, p->x);
    gf_add(t, t, p->y);
    gf_add(q->y, q->y, t);
    gf_mul(q->y, q->y, dx);
    gf_inv(t, p->x);
    gf_mul(q->y, q->y, t);
    gf_add(q->y, q->y, p->y);
    gf_copy(q->x, r0->x);
}
