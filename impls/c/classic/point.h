/* The group law under the methods of Hankerson, López and Menezes, CHES 2000.
 *
 * A method is written once, on `point`. A manifest chooses its coordinates by linking the folder
 * affine/ or projective/. Every function is right for any operands, shows their special cases in
 * its time, and allows its result to be one of them. */
#ifndef CLASSIC_POINT_H
#define CLASSIC_POINT_H

#include "curve/curve.h"

#if !defined(CURVE_A) || !defined(GF_TAIL_EXPONENTS)
#error "The classic point multiplications need one of NIST's ten curves, and this curve is not one."
#endif

#include "curve/lopez_dahab.h"

/* Here an affine point may be infinity, written with x = 0. No point of order n has that x. */
static const affine_point AFFINE_INFINITY = {{{0, 0}}, {{0, 0}}};

static inline ct_mask affine_is_infinity(const affine_point *p) {
    return gf_is_zero(p->x);
}

/* r = p + q by formula (1). In either system, tables are built with this. */
void affine_add_var(affine_point *r, const affine_point *p, const affine_point *q);

/* (X/Z, Y/Z^2), or infinity if Z = 0. In affine coordinates Z is 0 or 1. */
typedef ld_point point;

static const point POINT_INFINITY = {{{1, 0}}, {{0, 0}}, {{0, 0}}};

/* q = 2q */
void point_double_var(point *q);

/* q = tau(q), on a Koblitz curve. */
void point_frobenius(point *q);

/* q = q + p */
void point_add_var(point *q, const point *p);

/* q = q + p, in mixed coordinates. */
void point_add_mixed_var(point *q, const affine_point *p);

/* r = q */
void point_to_affine_var(affine_point *r, const point *q);

/* q = q + P_u or q - P_-u, for a digit u that is odd or 0. The table holds P_u at u/2. */
static inline void point_add_digit_var(point *q, const affine_point *table, int u) {
    if (u > 0) {
        point_add_mixed_var(q, &table[u / 2]);
    } else if (u < 0) {
        affine_point opposite;
        affine_negate(&opposite, &table[-u / 2]);
        point_add_mixed_var(q, &opposite);
    }
}

#endif
