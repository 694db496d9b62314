#include "stam.h"

#include "curve/gls/glv.h"

/* a1 = b^(-1/8), in the base field. */
static const block A1 = {0xf9ed464ea9288d2d, 0x1304aff1cb9d630d};

static void mul_a1_squared(gf r, const gf a) {
    gf_mul_base(r, a, A1);
    gf_mul_base(r, r, A1);
}

/* x(P - Q) = (x1 y2 + x2 y1 + x1 x2 (x1 + x2 + 1))/(x1 + x2)^2, and x(P + Q) lacks the 1. */
void stam_start(registers *r, const uint8_t *p, ct_mask signs_differ) {
    affine_point p1, p2;
    affine_decode(&p1, p);
    glv_psi(&p2, &p1);

    gf sum, x1x2;
    gf_add(sum, p1.x, p2.x);
    gf_sqr(r->delta.z, sum);
    gf_add_if(~signs_differ, sum, GF_ONE);
    gf_mul(x1x2, p1.x, p2.x);
    gf_mul(sum, sum, x1x2);
    gf_mul_sum(r->delta.x, p1.x, p2.y, p2.x, p1.y);
    gf_add(r->delta.x, r->delta.x, sum);

    mul_a1_squared(r->delta.x, r->delta.x);
    mul_a1_squared(r->u.x, p1.x);
    mul_a1_squared(r->v.x, p2.x);
    gf_copy(r->u.z, GF_ONE);
    gf_copy(r->v.z, GF_ONE);
}

/*   X3 = Z0 (X1 X2 + Z1 Z2)^2,   Z3 = X0 (X1 Z2 + X2 Z1)^2,   X4 = (X1 + Z1)^4,   Z4 = (a1 X1 Z1)^2
 *
 * Step 6 as printed lacks the last square. Cost: 6M + 5S, and one product with a1. */
void stam_step(x_point *p1, x_point *p2, const x_point *difference) {
    gf t1, t2, t3, t4, t5;
    gf_add(t1, p1->x, p1->z);
    gf_add(t2, p2->x, p2->z);

    gf_mul(t2, t1, t2);
    gf_mul(t3, p1->x, p2->x);
    gf_mul(t4, p1->z, p2->z);
    gf_mul(t5, p1->x, p1->z);

    gf_add(t3, t3, t4);
    gf_add(t2, t2, t3);

    gf_sqr(t2, t2);
    gf_sqr(t3, t3);
    gf_sqr(t1, t1);
    gf_mul_base(t5, t5, A1);

    gf_mul(p2->z, t2, difference->x);
    gf_mul(p2->x, t3, difference->z);
    gf_sqr(p1->z, t5);
    gf_sqr(p1->x, t1);
}

void stam_encode(uint8_t *bytes, const x_point *p) {
    gf x;
    mul_a1_squared(x, p->z);
    gf_inv(x, x);
    gf_mul(x, x, p->x);
    gf_encode(bytes, x);
}
