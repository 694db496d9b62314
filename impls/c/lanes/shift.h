/* The map that moves a point up by one place of the scalar: tau on a Koblitz curve, and doubling on
 * GLS254. A digit is DIGIT_PLACES places wide. */
#ifndef LANES_SHIFT_H
#define LANES_SHIFT_H

#include "point.h"

#if KOBLITZ

#define TAU_SQUARINGS (TAU_NORM / 2)
#define DIGIT_PLACES (4 / TAU_SQUARINGS)

/* tau^places p at the same scale, without T. Cost: 3 S for each squaring of tau. */
INLINE point frobenius(point p, int places) {
    for (int i = 0; i < places * TAU_SQUARINGS; i++) {
        p = (point){.x = gf_base_sqr(p.x), .z = gf_base_sqr(p.z), .s = gf_base_sqr(p.s)};
    }
    return p;
}

/* a, moved up by many places. */
INLINE void coordinate_shift(gf *a, int places) {
    gf_base_sqr_times(a, places * TAU_SQUARINGS);
}

/* p = tau^places p, with T, which p need not have. */
OUTLINE void point_shift(point *p, int places) {
    *p = with_t(frobenius(*p, places));
}

#else

#define DIGIT_PLACES 4

/* psi(x, y) = (x', y' + u x'), where ' is conjugation. So s goes to s' + u^2 x'. */
INLINE point point_psi(point p) {
    gf s = gf_add(gf_conjugate(p.s), gf_conjugate_u2(p.t));
    return (point){gf_conjugate(p.x), s, gf_conjugate(p.z), gf_conjugate(p.t)};
}

/* (2 psi)^times p, from the scale 1 without T to the scale b with it. The steps are on the curve
 * itself, where x = X/Z and y = Y/Z^2. The first loses N, and the way back adds it. Pornin doubles
 * by
 *
 *   D = (X + c Z)^2,   X2 = D^2,   Z2 = T^2,   T2 = X2 Z2,
 *   Y2 = (Y (Y + D + T) + (a + b) Z2)^2 + (a + 1) T2.
 *
 * psi cancels the last term, and turns three of the squares into the cheaper gf_base_sqr. It costs
 * nothing to undo, as psi^4 = 1. Cost: 1 M + 1 S, and 2 M + 4 S a step. */
INLINE point double_psi(point p, int times) {
    gf x = p.x, z = p.z, t = gf_mul(x, z);
    gf y = gf_add3(p.s, gf_sqr(x), mul_a(t));
    for (int i = 0; i < times; i++) {
        gf d = gf_sqr(gf_add(x, mul_c(z)));
        z = gf_base_sqr(t);
        gf root = gf_mul(y, gf_add3(y, d, t)), z2 = gf_conjugate(z);
        x = gf_base_sqr(d);
        t = gf_mul(x, z);
        root = gf_add3(root, gf_conjugate_u2(z), gf_shift(z2, 54)); /* b = 1 + z^54 */
        if (i == times - 1) {
            root = gf_add(root, gf_conjugate(x)); /* S needs Y + X^2. */
        }
        y = gf_base_sqr(root);
    }
    return (point){z, gf_add(y, mul_a_plus_1(t)), x, t};
}

/* p = 2^places p, with T, which p need not have. `places` is 1 or a multiple of 4. */
OUTLINE void point_shift(point *p, int places) {
    point r = unscaled(double_psi(unscaled(*p), places));
    *p = places == 1 ? point_negated(point_psi(r)) : r;
}

#endif
#endif
