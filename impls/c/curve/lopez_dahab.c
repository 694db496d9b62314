#include "lopez_dahab.h"

_Static_assert(CURVE_A == 0 || CURVE_A == 1, "These formulas need a curve with a = 0 or a = 1.");

void ld_set_infinity(ld_point *r) {
    gf_copy(r->x, GF_ONE);
    gf_copy(r->y, GF_ZERO);
    gf_copy(r->z, GF_ZERO);
}

void ld_from_affine(ld_point *r, const affine_point *p) {
    gf_copy(r->x, p->x);
    gf_copy(r->y, p->y);
    gf_copy(r->z, GF_ONE);
}

void ld_to_affine(affine_point *r, const ld_point *p, size_t count) {
    gf z[LD_MAX_BATCH] = {0}, inverse[LD_MAX_BATCH];
    for (size_t i = 0; i < count; i++) {
        gf_copy(z[i], p[i].z);
    }
    gf_inv_batch(inverse, z, count);
    for (size_t i = 0; i < count; i++) {
        gf_mul(r[i].x, p[i].x, inverse[i]);
        gf_sqr(inverse[i], inverse[i]);
        gf_mul(r[i].y, p[i].y, inverse[i]);
    }
}

/* x + y = (X Z + Y)/Z^2. Cost: 1M. */
void ld_negate(ld_point *r, const ld_point *p) {
    gf xz;
    gf_mul(xz, p->x, p->z);
    gf_copy(r->x, p->x);
    gf_add(r->y, p->y, xz);
    gf_copy(r->z, p->z);
}

/* Cost: 3S. */
void ld_frobenius(ld_point *r, const ld_point *p) {
    gf_sqr(r->x, p->x);
    gf_sqr(r->y, p->y);
    gf_sqr(r->z, p->z);
}

/* Formula (3). Cost: 4M + 5S, or 1M less where b = 1. */
void ld_double(ld_point *r, const ld_point *p) {
    gf xx, zz, bz4, t;
    gf_sqr(xx, p->x);
    gf_sqr(zz, p->z);
    gf_sqr(bz4, zz);
    curve_mul_b(bz4, bz4);
    gf_sqr(t, p->y);

    gf_mul(r->z, xx, zz); /* Z3 = X1^2 Z1^2 */

    gf_sqr(r->x, xx); /* X3 = X1^4 + b Z1^4 */
    gf_add(r->x, r->x, bz4);

    gf_add(t, t, bz4); /* Y3 = b Z1^4 Z3 + X3 (a Z3 + Y1^2 + b Z1^4) */
    if (CURVE_A) {
        gf_add(t, t, r->z);
    }
    gf_mul(t, t, r->x);
    gf_mul(r->y, bz4, r->z);
    gf_add(r->y, r->y, t);
}

/* Formula (4), with the paper's letters. Cost: 9M + 4S. */
void ld_add_mixed_var(ld_point *r, const ld_point *p, const affine_point *q) {
    if (gf_is_zero(p->z)) {
        ld_from_affine(r, q);
        return;
    }

    gf zz, a, b, c, d, e, f, g;
    gf_sqr(zz, p->z); /* A = Y2 Z1^2 + Y1 */
    gf_mul(a, zz, q->y);
    gf_add(a, a, p->y);

    gf_mul(b, q->x, p->z); /* B = X2 Z1 + X1 */
    gf_add(b, b, p->x);

    /* For equal points the formula gives (0 : 0 : 0). For opposite ones it rightly gives Z3 = 0. */
    if (gf_is_zero(b) && gf_is_zero(a)) {
        ld_double(r, p);
        return;
    }

    gf_mul(c, p->z, b); /* C = Z1 B */

    gf_sqr(b, b); /* D = B^2 (C + a Z1^2) */
    gf_copy(d, c);
    if (CURVE_A) {
        gf_add(d, d, zz);
    }
    gf_mul(d, b, d);

    gf_sqr(r->z, c); /* Z3 = C^2 */
    gf_mul(e, a, c); /* E = A C */

    gf_sqr(r->x, a); /* X3 = A^2 + D + E */
    gf_add(r->x, r->x, d);
    gf_add(r->x, r->x, e);

    gf_mul(f, q->x, r->z); /* F = X3 + X2 Z3 */
    gf_add(f, f, r->x);

    gf_mul(g, q->y, r->z); /* G = X3 + Y2 Z3 */
    gf_add(g, g, r->x);

    gf_mul(f, e, f); /* Y3 = E F + Z3 G */
    gf_mul(g, r->z, g);
    gf_add(r->y, f, g);
}

/* Formula (4), with both points scaled to the denominator Z1 Z2. Cost: 13M + 6S. */
void ld_add_var(ld_point *r, const ld_point *p, const ld_point *q) {
    if (gf_is_zero(p->z) || gf_is_zero(q->z)) {
        *r = gf_is_zero(p->z) ? *q : *p;
        return;
    }

    gf x2, y2, z, a, b, c, d, e, f, g;
    gf_sqr(y2, p->z); /* A = Y2 Z1^2 + Y1 Z2^2 */
    gf_mul(y2, y2, q->y);
    gf_sqr(a, q->z);
    gf_mul(a, a, p->y);
    gf_add(a, a, y2);

    gf_mul(x2, q->x, p->z); /* B = X2 Z1 + X1 Z2 */
    gf_mul(b, p->x, q->z);
    gf_add(b, b, x2);

    if (gf_is_zero(b) && gf_is_zero(a)) {
        ld_double(r, p);
        return;
    }

    gf_mul(z, p->z, q->z); /* C = Z1 Z2 B */
    gf_mul(c, z, b);

    gf_copy(d, c); /* D = B^2 (C + a (Z1 Z2)^2) */
    if (CURVE_A) {
        gf_sqr(d, z);
        gf_add(d, d, c);
    }
    gf_sqr(g, b);
    gf_mul(d, g, d);

    gf_sqr(r->z, c); /* Z3 = C^2 */
    gf_mul(e, a, c); /* E = A C */

    gf_sqr(r->x, a); /* X3 = A^2 + D + E */
    gf_add(r->x, r->x, d);
    gf_add(r->x, r->x, e);

    gf_mul(f, b, c); /* F = X3 + (X2 Z1) B C */
    gf_mul(f, f, x2);
    gf_add(f, f, r->x);

    gf_mul(g, g, y2); /* G = X3 + (Y2 Z1^2) B^2 */
    gf_add(g, g, r->x);

    gf_mul(f, e, f); /* Y3 = E F + Z3 G */
    gf_mul(g, r->z, g);
    gf_add(r->y, f, g);
}
