/* López and Dahab's x-only coordinates, for Montgomery ladders. Formula numbers are those of
 * Oliveira, Aranha, López and Rodríguez-Henríquez, SAC 2014. Every function is constant-time. */
#ifndef LADDER_H
#define LADDER_H

#include "lopez_dahab.h"

/* A point up to sign: x = X/Z, or infinity if Z = 0. */
typedef struct {
    gf x, z;
} x_point;

/* Exchanges R0 and R1, if mask is true. */
static inline void ladder_swap_if(ct_mask mask, x_point *r0, x_point *r1) {
    gf_swap_if(mask, r0->x, r1->x);
    gf_swap_if(mask, r0->z, r1->z);
}

/* Replaces X by X^2 + sqrt(b) Z^2, the root of the new X, and leaves Z unfinished. */
ALWAYS_INLINE void ladder_start_doubling(x_point *p) {
#if CURVE_B_IS_ONE
    gf sum;
    gf_add(sum, p->x, p->z);
    gf_mul(p->z, p->x, p->z);
    gf_sqr(p->x, sum);
#else
    gf xx, zz;
    gf_sqr(zz, p->z);
    gf_sqr(xx, p->x);
    curve_mul_sqrt_b(p->x, zz);
    gf_mul(p->z, xx, zz);
    gf_add(p->x, p->x, xx);
#endif
}

ALWAYS_INLINE void ladder_finish_doubling(x_point *p) {
    gf_sqr(p->x, p->x);
    if (CURVE_B_IS_ONE) {
        gf_sqr(p->z, p->z);
    }
}

/* (R0, R1) = (2 R0, R0 + R1), where x belongs to R1 - R0. Either may be infinity.
 *
 *   (5)  X = X0^4 + b Z0^4 = (X0^2 + sqrt(b) Z0^2)^2,    Z = X0^2 Z0^2
 *   (6)  Z = (X0 Z1 + X1 Z0)^2,                          X = x Z + (X0 Z1)(X1 Z0)
 *
 * They are interleaved, so that each fills the other's waits. Cost: 5M + 4S, and a product by
 * sqrt(b) where b is not 1. */
static inline void ladder_step(x_point *r0, x_point *r1, const gf x) {
    gf x0z1, x1z0;
    gf_mul(x0z1, r0->x, r1->z);
    gf_mul(x1z0, r1->x, r0->z);
    ladder_start_doubling(r0);

    gf_add(r1->z, x0z1, x1z0);
    gf_sqr(r1->z, r1->z);
    gf_mul(x0z1, x0z1, x1z0);
    gf_mul(r1->x, x, r1->z);

    ladder_finish_doubling(r0);
    gf_add(r1->x, r1->x, x0z1);
}

/* R1 = R1 + R0, where x0 belongs to R0 and R2 is their difference.
 *
 *   (8)  T = (x0 Z1 + X1)^2,    Z = Z2 T,    X = X2 T + Z2 (x0 Z1) X1
 *
 * Cost: 5M + 1S. */
ALWAYS_INLINE void ladder_add_affine(x_point *r1, const gf x0, const x_point *r2) {
    gf x0z1, x1z2, t;
    gf_mul(x0z1, x0, r1->z);
    gf_mul(x1z2, r1->x, r2->z);
    gf_add(t, x0z1, r1->x);
    gf_sqr(t, t);
    gf_mul(r1->z, r2->z, t);
    gf_mul_sum(r1->x, x0z1, x1z2, r2->x, t);
}

/* Formula (4), over the one denominator D = x Z0 Z1:
 *
 *   x0 = X0 x Z1/D,    y0 = (x0 + x) N/D + y,    N = (X0 + x Z0)(X1 + x Z1) + (x^2 + y) Z0 Z1.
 *
 * Cost: 6M + 1S. */
typedef struct {
    gf xz1, offset, n, d; /* offset = X0 + x Z0 */
} ladder_recovery;

static inline void ladder_start_recovery(ladder_recovery *r, const x_point *r0, const x_point *r1,
                                         const affine_point *p) {
    gf z0z1, t;
    gf_mul(r->xz1, p->x, r1->z);
    gf_mul(z0z1, r0->z, r1->z);
    gf_mul(r->offset, p->x, r0->z);
    gf_mul(r->d, p->x, z0z1);

    gf_add(r->offset, r->offset, r0->x);
    gf_add(t, r->xz1, r1->x);
    gf_mul(r->n, r->offset, t);
    gf_sqr(t, p->x);
    gf_add(t, t, p->y);
    gf_mul(t, t, z0z1);
    gf_add(r->n, r->n, t);
}

/* q = R0, given R1 = R0 + P. R0 is not infinity, and q is not p. Cost: 1I + 10M + 1S. */
static inline void ladder_recover(affine_point *q, const x_point *r0, const x_point *r1,
                                  const affine_point *p) {
    ladder_recovery r;
    gf inverse;
    ladder_start_recovery(&r, r0, r1, p);
    gf_inv(inverse, r.d);

    gf_mul(q->x, r0->x, r.xz1);
    gf_mul(q->x, q->x, inverse);

    gf_add(q->y, q->x, p->x);
    gf_mul(q->y, q->y, r.n);
    gf_mul(q->y, q->y, inverse);
    gf_add(q->y, q->y, p->y);

    /* For k = n - 1, R1 is infinity and D = 0. Then R0 = -P. */
    affine_point opposite;
    affine_negate(&opposite, p);
    ct_mask at_infinity = gf_is_zero(r1->z);
    gf_copy_if(at_infinity, q->x, opposite.x);
    gf_copy_if(at_infinity, q->y, opposite.y);
}

/* The same with no inversion. Here R0 may be infinity, but R1 may not.
 *
 * Z = D, so Y = y0 D^2 = (X0 + x Z0) x Z1 N + y D^2. Cost: 10M + 2S. */
static inline void ladder_recover_projective(ld_point *q, const x_point *r0, const x_point *r1,
                                             const affine_point *p) {
    ladder_recovery r;
    gf t;
    ladder_start_recovery(&r, r0, r1, p);
    gf_copy(q->z, r.d);
    gf_mul(q->x, r0->x, r.xz1);

    gf_mul(q->y, r.offset, r.xz1);
    gf_sqr(t, r.d);
    gf_mul(q->y, q->y, r.n);
    gf_mul(t, t, p->y);
    gf_add(q->y, q->y, t);
}

#endif
