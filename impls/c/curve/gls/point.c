#include "point.h"

void gls_to_affine(affine_point *r, const ld_point *p) {
    gf inverse;
    gf_inv(inverse, p->z);
    gf_mul(r->x, p->x, inverse);
    gf_sqr(inverse, inverse);
    gf_mul(r->y, p->y, inverse);
}

/*   Z3 = X^2 Z^2,    X3 = X^4 + b Z^4,    Y3 = b Z^4 Z3 + X3 (u Z3 + Y^2 + b Z^4)
 *
 * Cost: 3M + 5S, and a product by sqrt(b). */
void gls_double(ld_point *r, const ld_point *p) {
    gf xx, zz, yy, bz4, t;
    gf_sqr(xx, p->x);
    gf_sqr(zz, p->z);
    gf_sqr(yy, p->y);
    curve_mul_sqrt_b(bz4, zz);
    gf_mul(r->z, xx, zz);
    gf_sqr(bz4, bz4);
    gf_sqr(r->x, xx);
    gf_add(r->x, r->x, bz4);

    gf_mul_u(t, r->z);
    gf_add(t, t, yy);
    gf_add(t, t, bz4);
    gf_mul_sum(r->y, bz4, r->z, r->x, t);
}

/* Over the denominator Z1 Z2 the x are A and B, and over its square the y are G and H. The chord
 * law, with a and b removed by the curve's equation, is then
 *
 *   F = (A + B)^2,    J = (A + B)(G + H),    Z3 = F Z1 Z2,
 *   X3 = A (H + B^2) + B (G + A^2),    Y3 = (A J + F G) F + (J + Z3) X3.
 *
 * For opposite points it rightly gives Z3 = 0. Cost: 13M + 4S, and a doubling. */
void gls_add(ld_point *r, const ld_point *p, const ld_point *q) {
    gf a, b, g, h, aa, bb, f, j, x_gap, y_gap;
    ld_point sum, twice;
    gf_sqr(g, q->z);
    gf_sqr(h, p->z);
    gf_mul(a, p->x, q->z);
    gf_mul(b, q->x, p->z);
    gf_mul(g, g, p->y);
    gf_mul(h, h, q->y);
    gf_mul(sum.z, p->z, q->z);
    gf_sqr(aa, a);
    gf_sqr(bb, b);

    gf_add(x_gap, a, b);
    gf_add(y_gap, g, h);
    gf_add(f, aa, bb);
    gf_mul(j, x_gap, y_gap);
    gf_mul(sum.z, sum.z, f);

    gf_add(aa, aa, g);
    gf_add(bb, bb, h);
    gf_mul_sum(sum.x, a, bb, b, aa);

    gf_mul_sum(sum.y, a, j, f, g);
    gf_add(j, j, sum.z);
    gf_mul_sum(sum.y, sum.y, f, j, sum.x);

    gls_double(&twice, p);
    gls_copy_if(gf_is_zero(x_gap) & gf_is_zero(y_gap), &sum, &twice);
    gls_copy_if(gf_is_zero(p->z), &sum, q);
    gls_copy_if(gf_is_zero(q->z), &sum, p);
    *r = sum;
}

/* psi(X, Y, Z) = (X', Y' + c X' Z', Z'), where ' is conjugation. */
void gls_add_psi(ld_point *r, const ld_point *p, const ld_point *q) {
    ld_point image;
    gf t;
    gf_conjugate(image.x, q->x);
    gf_conjugate(image.y, q->y);
    gf_conjugate(image.z, q->z);
    gf_mul(t, image.x, image.z);
    curve_mul_psi_c(t, t);
    gf_add(image.y, image.y, t);
    gls_add(r, p, &image);
}

/* x + y = (X Z + Y)/Z^2 */
void gls_negate_if(ct_mask mask, ld_point *p) {
    gf xz;
    gf_mul(xz, p->x, p->z);
    gf_add_if(mask, p->y, xz);
}
