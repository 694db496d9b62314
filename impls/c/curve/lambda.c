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

/* (x, x + y/x) = (x^2 : x^2 + y : x). Cost: 1S. */
void lambda_from_xy(lambda_point *r, const affine_point *p) {
    gf_sqr(r->x, p->x);
    gf_add(r->l, r->x, p->y);
    gf_copy(r->z, p->x);
}

/* Cost: one batch inversion, and 2M for each point. */
void lambda_to_affine(lambda_affine *r, const lambda_point *p, size_t count) {
    gf z[count], inverse[count];
    gf_copy(z[0], p[0].z);
    for (size_t i = 1; i < count; i++) {
        gf_copy(z[i], p[i].z);
    }
    gf_inv_batch(inverse, z, count);
    for (size_t i = 0; i < count; i++) {
        gf_mul(r[i].x, p[i].x, inverse[i]);
        gf_mul(r[i].l, p[i].l, inverse[i]);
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

/* tau squares each coordinate, and on k4-149 does so twice. */
#if defined(LB_CURVE_K4_149)
#define SQUARINGS 2
#else
#define SQUARINGS 1
#endif

/* On k4-163, tau(x, l) = (x^2, l^2 + u). So tau^times adds u + u^2 + u^4 + ... to l, with `times`
 * terms: that is u, 1, u + 1 and 0 in turn. */
static void add_twist(gf l, const gf z, int times) {
#if defined(LB_CURVE_K4_163)
    if (times & 1) {
        gf uz;
        gf_mul_u(uz, z);
        gf_add(l, l, uz);
    }
    if (times & 2) {
        gf_add(l, l, z);
    }
#else
    (void)l, (void)z, (void)times;
#endif
}

/* The three chains of squarings take turns, so that they overlap. */
void lambda_frobenius(lambda_point *r, const lambda_point *p, int times) {
    *r = *p;
    for (int i = 0; i < SQUARINGS * times; i++) {
        gf_sqr(r->z, r->z);
        gf_sqr(r->x, r->x);
        gf_sqr(r->l, r->l);
    }
    add_twist(r->l, r->z, times);
}

void lambda_frobenius_affine(lambda_affine *r, const lambda_affine *p, int times) {
    gf_sqr_times(r->x, p->x, SQUARINGS * times);
    gf_sqr_times(r->l, p->l, SQUARINGS * times);
    add_twist(r->l, GF_ONE, times);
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

/* The same with U = X2 Z1, V = X1 Z2, A = L1 Z2 + L2 Z1 and B = (U + V)^2:
 *
 *   X3 = (A V)(A U),    L3 = (A U + B)^2 + A B Z2 (L1 + Z1),    Z3 = A B Z2 Z1.
 *
 * B = 0 where p = ±q, and A = 0 only where p = q. Cost: 11M + 2S. */
void lambda_add(lambda_point *r, const lambda_point *p, const lambda_point *q) {
    gf u, v, a, b, av, au, abz, t;
    gf_mul(u, q->x, p->z);
    gf_mul(v, p->x, q->z);
    gf_mul(a, p->l, q->z);
    gf_mul(t, q->l, p->z);
    gf_add(b, u, v);
    gf_sqr(b, b);
    gf_add(a, a, t);
    gf_add(t, p->l, p->z);

    gf_mul(abz, a, q->z);
    gf_mul(au, a, u);
    gf_mul(abz, abz, b);
    gf_mul(av, a, v);

    gf_add(b, b, au);
    gf_mul(r->z, abz, p->z);
    gf_mul(r->x, av, au);
    gf_mul(t, abz, t);
    gf_sqr(b, b);
    gf_add(r->l, b, t);
}
