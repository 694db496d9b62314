/* Knudsen's and Schroeppel's halving. If (x, y) = 2 (x', y') and l = x' + y'/x', then the doubling
 * law reads
 *
 *   l^2 + l = x + a,    x'^2 = y + x (l + 1).
 *
 * The two roots l belong to the two halves. The half of order n can be halved again, so it has
 * Tr(x') = Tr(a) = 1. Between halvings a point is kept as x and l, so that y = x (x + l).
 *
 * Each halving waits for the one before, so the square root is taken off that path: the equation
 * solved is s^2 + s = x^2 + a^2, and l = s + x + a. Cost: 1M, a square root and that equation. */
#include "halving.h"

#include "field/gls/roots.h"

void halve_repeatedly_var(gf *x, affine_point *last, const affine_point *p, int count) {
    static const gf a = GF_ELEMENT(0, 1, 0, 0), a_squared = GF_ELEMENT(0, 1, 0, 1);
    gf xx, l = {0};
    gf_sqr(xx, p->x);
    for (int i = 0; i < count; i++) {
        gf s, t;
        gf_sqrt(x[i], xx);
        gf_add(t, xx, a_squared);
        gf_solve_quadratic_var(s, t);
        gf_add(s, s, a);

        /* t = y + x (s + x), the value of x'^2 for the other root. P has its y, and no l. */
        gf_add(t, l, s);
        gf_mul(t, t, x[i]);
        if (i == 0) {
            gf_add(t, t, p->y);
            gf_add(t, t, xx);
        }

        ct_mask other_root = gf_trace(t);
        gf_copy(xx, t);
        gf_add_if(~other_root, xx, x[i]);
        gf_add(l, s, x[i]);
        gf_add_if(other_root, l, GF_ONE);
    }
    gf_sqrt(last->x, xx);
    gf_add(l, l, last->x);
    gf_mul(last->y, last->x, l);
}
