/* The Montgomery ladder in López and Dahab's x-only coordinates, in constant time. Line and formula
 * numbers are those of Algorithm 1 in Oliveira, Aranha, López and Rodríguez-Henríquez, SAC 2014.
 * Cost: 5M + 4S for each bit of n, and 1I + 10M + 1S to recover y. */
#include <ladderboard.h>

#include "curve/curve.h"

_Static_assert(CURVE_B_IS_ONE, "The doubling leaves out the multiplication by b.");

/* A point up to sign: x = X/Z, or infinity if Z = 0. */
typedef struct {
    gf x, z;
} x_point;

static void swap_if(ct_mask mask, x_point *r0, x_point *r1) {
    gf_swap_if(mask, r0->x, r1->x);
    gf_swap_if(mask, r0->z, r1->z);
}

/* (R0, R1) = (2 R0, R0 + R1), where x belongs to R1 - R0. Both formulas also hold at infinity.
 *
 *   (5)  X = X0^4 + Z0^4 = (X0 + Z0)^4,      Z = (X0 Z0)^2
 *   (6)  Z = (X0 Z1 + X1 Z0)^2,              X = x Z + (X0 Z1)(X1 Z0)
 *
 * They are interleaved, so that each fills the other's waits. */
static void step(x_point *r0, x_point *r1, const gf x) {
    gf x0z1, x1z0, x0z0;
    gf_mul(x0z1, r0->x, r1->z);
    gf_mul(x1z0, r1->x, r0->z);
    gf_mul(x0z0, r0->x, r0->z);

    gf_add(r1->z, x0z1, x1z0);
    gf_sqr(r1->z, r1->z);
    gf_add(r0->x, r0->x, r0->z);
    gf_mul(x0z1, x0z1, x1z0);
    gf_mul(r1->x, x, r1->z);

    gf_sqr_times(r0->x, r0->x, 2);
    gf_sqr(r0->z, x0z0);
    gf_add(r1->x, r1->x, x0z1);
}

/* q = R0, given R1 = R0 + P. Formula (4), over the one denominator D = x Z0 Z1:
 *
 *   x0 = X0 x Z1/D,    y0 = (x0 + x)((X0 + x Z0)(X1 + x Z1) + (x^2 + y) Z0 Z1)/D + y. */
static void recover(affine_point *q, const x_point *r0, const x_point *r1, const affine_point *p) {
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

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    affine_point point, product;
    affine_decode(&point, p);

    /* Line 1 starts from (P, 2P) at the top set bit, and so shows the length of k. Leading zeros
     * leave (infinity, P) as it is, so from there every k takes the same number of steps. */
    x_point r0, r1;
    gf_copy(r0.x, GF_ONE);
    gf_copy(r0.z, GF_ZERO);
    gf_copy(r1.x, point.x);
    gf_copy(r1.z, GF_ONE);

    /* Lines 2-8. Line 4 is line 6 between two swaps, and neighbouring swaps merge into one. */
    ct_mask swapped = 0;
    for (int i = CURVE_ORDER_BITS - 1; i >= 0; i--) {
        ct_mask bit = ct_is_odd(k[LB_SCALAR_BYTES - 1 - i / 8] >> i % 8);
        swap_if(bit ^ swapped, &r0, &r1);
        swapped = bit;
        step(&r0, &r1, point.x);
    }
    swap_if(swapped, &r0, &r1);

    recover(&product, &r0, &r1, &point);
    affine_encode(out, &product);
    return 0;
}
