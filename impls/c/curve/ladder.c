#include "ladder.h"

/* r = X^2 + sqrt(b) Z^2 */
static inline void root_of_doubled_x(gf r, const x_point *p) {
#if CURVE_B_IS_ONE
    gf_add(r, p->x, p->z);
    gf_sqr(r, r);
#else
    gf zz;
    gf_sqr(zz, p->z);
    curve_mul_sqrt_b(zz, zz);
    gf_sqr(r, p->x);
    gf_add(r, r, zz);
#endif
}

/*   (5)  X = X0^4 + b Z0^4 = (X0^2 + sqrt(b) Z0^2)^2,    Z = (X0 Z0)^2
 *   (6)  Z = (X0 Z1 + X1 Z0)^2,                          X = x Z + (X0 Z1)(X1 Z0)
 *
 * They are interleaved, so that each fills the other's waits. Cost: 5M + 4S, and 1M + 1S more
 * where b is not 1. */
void ladder_step(x_point *r0, x_point *r1, const gf x) {
    gf x0z1, x1z0, x0z0;
    gf_mul(x0z1, r0->x, r1->z);
    gf_mul(x1z0, r1->x, r0->z);
    gf_mul(x0z0, r0->x, r0->z);

    gf_add(r1->z, x0z1, x1z0);
    gf_sqr(r1->z, r1->z);
    root_of_doubled_x(r0->x, r0);
    gf_mul(x0z1, x0z1, x1z0);
    gf_mul(r1->x, x, r1->z);

    gf_sqr(r0->x, r0->x);
    gf_sqr(r0->z, x0z0);
    gf_add(r1->x, r1->x, x0z1);
}

/* Formula (4), over the one denominator D = x Z0 Z1:
 *
 *   x0 = X0 x Z1/D,    y0 = (x0 + x)((X0 + x Z0)(X1 + x Z1) + (x^2 + y) Z0 Z1)/D + y.
 *
 * Cost: 1I + 10M + 1S. */
void ladder_recover(affine_point *q, const x_point *r0, const x_point *r1, const affine_point *p) {
    gf xz1, z0z1, inverse, numerator, t;
    gf_mul(xz1, p->x, r1->z);
    gf_mul(z0z1, r0->z, r1->z);
    gf_mul(inverse, p->x, z0z1);
    gf_inv(inverse, inverse);

    gf_mul(q->x, r0->x, xz1);
    gf_mul(q->x, q->x, inverse);

    gf_mul(numerator, p->x, r0->z);
    gf_add(numerator, numerator, r0->x);
    gf_add(t, xz1, r1->x);
    gf_mul(numerator, numerator, t);
    gf_sqr(t, p->x);
    gf_add(t, t, p->y);
    gf_mul(t, t, z0z1);
    gf_add(numerator, numerator, t);

    gf_add(q->y, q->x, p->x);
    gf_mul(q->y, q->y, numerator);
    gf_mul(q->y, q->y, inverse);
    gf_add(q->y, q->y, p->y);

    /* For k = n - 1, R1 is infinity and D = 0. Then R0 = -P. */
    affine_point opposite;
    affine_negate(&opposite, p);
    ct_mask at_infinity = gf_is_zero(r1->z);
    gf_copy_if(at_infinity, q->x, opposite.x);
    gf_copy_if(at_infinity, q->y, opposite.y);
}
