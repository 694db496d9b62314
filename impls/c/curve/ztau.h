/* The ring Z[tau] of a Koblitz curve, where tau^2 = mu tau - q. q is 2, but 4 on k4-149.
 *
 * The norm of r0 + r1 tau is r0^2 + mu r0 r1 + q r1^2, and |r| is its square root. tau divides r
 * exactly when q divides r0. Every function is constant-time. */
#ifndef ZTAU_H
#define ZTAU_H

#include "curve.h"

/* Over F4, tau does not just square x and y. A method that allows for that defines TAU_OVER_F4. */
#if defined(TAU_OVER_F4) && defined(LB_CURVE_K4_149)
#include "parameters/k4_149_tau.h"
#elif defined(TAU_OVER_F4) && defined(LB_CURVE_K4_163)
#include "parameters/k4_163_tau.h"
#elif defined(TAU_OVER_F4)
#error "This method needs a Koblitz curve over F4, and this curve is not one."
#elif defined(CURVE_DELTA)
#define ZTAU_MU CURVE_MU
#define ZTAU_NORM 2
#else
#error "A tau-adic method needs one of NIST's Koblitz curves, and this curve is not one."
#endif

#define ZTAU_LIMBS CURVE_LIMBS

/* log2(q): the bits that a division by tau takes from the norm. */
#define ZTAU_BITS (ZTAU_NORM / 2)

/* r0 + r1 tau, in 32-bit limbs, lowest first, in two's complement. */
typedef struct {
    uint32_t r0[ZTAU_LIMBS], r1[ZTAU_LIMBS];
} ztau;

/* r = k partmod delta, for a scalar of LB_SCALAR_BYTES big-endian bytes below n. Then r P = k P for
 * P of order n. Both coordinates of r/delta are within 0.51 of zero, so |r| < 1.02 sqrt(n) for
 * q = 2, and 1.25 sqrt(n) for q = 4. */
void ztau_partmod(ztau *r, const uint8_t *k);

/* r = r + a0 + a1 tau */
void ztau_add_small(ztau *r, int32_t a0, int32_t a1);

/* r = r/tau^power, where that is exact. `power` is public, and from 1 to 8. */
void ztau_divide(ztau *r, int power);

/* Whether r = 0. */
ct_mask ztau_is_zero(const ztau *r);

/* Whether a coordinate, r0 or r1, is below zero. */
static inline ct_mask ztau_is_negative(const uint32_t coordinate[ZTAU_LIMBS]) {
    return ct_is_negative((int32_t)coordinate[ZTAU_LIMBS - 1]);
}

#endif
