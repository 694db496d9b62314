/* Formula (1). Cost: 1I + 2M + 1S, for an addition or a doubling. */
#include "point.h"

void affine_add_var(affine_point *r, const affine_point *p, const affine_point *q) {
    if (affine_is_infinity(p) || affine_is_infinity(q)) {
        *r = affine_is_infinity(p) ? *q : *p;
        return;
    }

    gf dx, dy, lambda;
    gf_add(dx, p->x, q->x);
    gf_add(dy, p->y, q->y);
    if (!gf_is_zero(dx)) {
        gf_inv(lambda, dx); /* lambda = (y1 + y2)/(x1 + x2) */
        gf_mul(lambda, lambda, dy);
    } else if (gf_is_zero(dy)) {
        gf_inv(lambda, p->x); /* lambda = y1/x1 + x1 */
        gf_mul(lambda, lambda, p->y);
        gf_add(lambda, lambda, p->x);
    } else {
        *r = AFFINE_INFINITY;
        return;
    }

    affine_point sum;
    gf_sqr(sum.x, lambda); /* x3 = lambda^2 + lambda + x1 + x2 + a */
    gf_add(sum.x, sum.x, lambda);
    gf_add(sum.x, sum.x, dx);
    gf_add(sum.x, sum.x, CURVE_A ? GF_ONE : GF_ZERO);

    gf_add(sum.y, p->x, sum.x); /* y3 = (x1 + x3) lambda + x3 + y1 */
    gf_mul(sum.y, sum.y, lambda);
    gf_add(sum.y, sum.y, sum.x);
    gf_add(sum.y, sum.y, p->y);
    *r = sum;
}
