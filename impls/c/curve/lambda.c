#include "lambda.h"

/* From x = X/Z and y = Y/Z^2 follow x = X^2/(X Z) and l = x + Y/(X Z).
 * Cost: one batch inversion, and 3M + 1S for each point. */
void lambda_from_ld(lambda_affine *r, const ld_point *p, size_t count) {
    gf xz[LD_MAX_BATCH] = {0}, inverse[LD_MAX_BATCH];
    for (size_t i = 0; i < count; i++) {
        gf_mul(xz[i], p[i].x, p[i].z);
    }
    gf_inv_batch(inverse, xz, count);
    for (size_t i = 0; i < count; i++) {
        gf_sqr(r[i].x, p[i].x);
        gf_mul(r[i].x, r[i].x, inverse[i]);
        gf_mul(r[i].l, p[i].y, inverse[i]);
        gf_add(r[i].l, r[i].l, r[i].x);
    }
}

void lambda_from_affine(lambda_point *r, const lambda_affine *p) {
    gf_copy(r->x, p->x);
    gf_copy(r->l, p->l);
    gf_copy(r->z, GF_ONE);
}

/* y = x (l + x). Cost: 1I + 3M. */
void lambda_to_xy(affine_point *r, const lambda_point *p) {
    gf inverse;
    gf_inv(inverse, p->z);
    gf_mul(r->x, p->x, inverse);
    gf_mul(r->y, p->l, inverse);
    gf_add(r->y, r->y, r->x);
    gf_mul(r->y, r->y, r->x);
}

/* Cost: 3S each time. Z goes first, because the next addition needs it first. */
void lambda_frobenius(lambda_point *r, const lambda_point *p, int times) {
    gf_sqr_times(r->z, p->z, times);
    gf_sqr_times(r->x, p->x, times);
    gf_sqr_times(r->l, p->l, times);
}

/* The addition law of Oliveira, López, Aranha and Rodríguez-Henríquez (CHES 2013) is
 *
 *   x3 = x1 x2 (l1 + l2)/(x1 + x2)^2,    l3 = x2 (x3 + x1)^2/(x3 x1) + l1 + 1.
 *
 * Put U = x2 Z1, A = L1 + l2 Z1 and B = (X1 + U)^2, and clear denominators:
 *
 *   X3 = (A X1)(A U),    L3 = (A U + B)^2 + A B (L1 + Z1),    Z3 = A B Z1.
 *
 * Cost: 8M + 2S. Neighbouring lines are independent where they can be, so that they overlap. */
void lambda_add_mixed(lambda_point *r, const lambda_point *p, const lambda_affine *q) {
    gf u, a, b, ax, au, ab, t;
    gf_mul(u, q->x, p->z);
    gf_mul(a, q->l, p->z);
    gf_add(b, u, p->x);
    gf_sqr(b, b);
    gf_add(a, a, p->l);
    gf_add(t, p->l, p->z);

    gf_mul(au, a, u);
    gf_mul(ab, a, b);
    gf_mul(ax, a, p->x);

    gf_add(b, b, au);
    gf_mul(r->z, ab, p->z);
    gf_mul(r->x, ax, au);
    gf_mul(t, ab, t);
    gf_sqr(b, b);
    gf_add(r->l, b, t);
}
