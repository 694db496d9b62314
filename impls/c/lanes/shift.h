/* The map that moves a point up by one place of the scalar: tau on a Koblitz curve, and doubling on
 * GLS254. A digit is DIGIT_PLACES places wide. */
#ifndef LANES_SHIFT_H
#define LANES_SHIFT_H

#include "point.h"

#if KOBLITZ

#define TAU_SQUARINGS (TAU_NORM / 2)
#define DIGIT_PLACES (4 / TAU_SQUARINGS)

/* p = tau^places p, with T, which p need not have. Cost: 1 M, and 3 S for each squaring of tau. */
OUTLINE void point_shift(point *p, int places) {
    gf x = p->x, s = p->s, z = p->z;
    if (places > DIGIT_PLACES) {
        gf_base_sqr_times(&p->x, places * TAU_SQUARINGS);
        gf_base_sqr_times(&p->z, places * TAU_SQUARINGS);
        gf_base_sqr_times(&p->s, places * TAU_SQUARINGS);
    } else {
        for (int i = 0; i < places * TAU_SQUARINGS; i++) {
            x = gf_base_sqr(x), z = gf_base_sqr(z), s = gf_base_sqr(s);
        }
        p->x = x, p->s = s, p->z = z;
    }
    point_set_t(p);
}

#else

#define DIGIT_PLACES 4

/* p = 2^places p, with T, which p need not have. The doublings are on the curve itself, in
 * López-Dahab coordinates, where x = X/Z and y = Y/Z^2, by the formulas of Pornin's paper:
 *
 *   D = (X + c Z)^2,   X' = D^2,   Z' = T^2,   T' = X' Z',
 *   Y' = (Y (Y + D + T) + (a + b) Z')^2 + (a + 1) T'.
 *
 * The first of them loses N, and the way back adds it. Cost: 1 M + 2 S, and 2 M + 4 S a place. */
OUTLINE void point_shift(point *p, int places) {
    gf x = mul_c(p->x), z = p->z, t = gf_mul(x, z);
    gf y = gf_add3(mul_c(p->s), gf_sqr(x), mul_a(t));
    for (int i = 0; i < places; i++) {
        gf d = gf_sqr(gf_add(x, mul_c(z)));
        z = gf_sqr(t);
        gf root = gf_mul(y, gf_add3(y, d, t));
        x = gf_sqr(d);
        t = gf_mul(x, z);
        root = gf_add3(root, mul_a_plus_1(z), gf_shift(z, 54)); /* b = 1 + z^54 */
        y = gf_add(gf_sqr(root), mul_a_plus_1(t));
    }
    *p = (point){mul_c(z), mul_c(gf_add3(y, gf_sqr(x), mul_a_plus_1(t))), x, mul_c(t)};
}

/* psi(x, y) = (x', y' + u x'), where ' is conjugation. So s goes to s' + u^2 x'. */
INLINE point point_psi(point p) {
    gf t = gf_conjugate(p.t);
    return (point){gf_conjugate(p.x), gf_add(gf_conjugate(p.s), gf_mul_u2(t)), gf_conjugate(p.z),
                   t};
}

#endif
#endif
