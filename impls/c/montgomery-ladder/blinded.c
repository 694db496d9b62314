/* The ladder of scalarmult.c in randomised projective coordinates (Coron, CHES 1999), so that no
 * value in its loop follows from k and P alone. The swaps still show the bits of k.
 * Cost: 8M + 4S for each bit of n. */
#include <ladderboard.h>

#include "curve/ladder.h"

/* p = (r X : r Z) for a random r. X is made least, since an element's other forms are not uniform
 * and so would show a little of it. */
static void randomise(x_point *p, const gf x, const gf z) {
    uint8_t bytes[GF_BYTES];
    gf r;
    lb_random(bytes, sizeof bytes);
    bytes[0] &= (1 << GF_DEGREE % 8) - 1;
    gf_decode(r, bytes);
    gf_copy_if(gf_is_zero(r), r, GF_ONE);
    gf_mul(p->z, z, r);
    gf_mul(p->x, x, r);
    gf_encode(bytes, p->x);
    gf_decode(p->x, bytes);
}

/* ladder_step for a projective difference D. With S = (X0 Z1 + X1 Z0)^2,
 *
 *   Z = Zd S,    X = Xd S + Zd (X0 Z1)(X1 Z0). */
static void step(x_point *r0, x_point *r1, const x_point *difference) {
    gf x0z1, x1z0, s;
    gf_mul(x0z1, r0->x, r1->z);
    gf_mul(x1z0, r1->x, r0->z);
    gf_add(s, x0z1, x1z0);
    gf_sqr(s, s);
    gf_mul(x0z1, x0z1, x1z0);
    gf_mul(r1->z, difference->z, s);
    gf_mul_sum(r1->x, difference->x, s, difference->z, x0z1);
    ladder_start_doubling(r0);
    ladder_finish_doubling(r0);
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    affine_point point, product;
    x_point r0, r1, difference;
    affine_decode(&point, p);
    randomise(&r0, GF_ONE, GF_ZERO);
    randomise(&r1, point.x, GF_ONE);
    randomise(&difference, point.x, GF_ONE);

    ct_mask swapped = 0;
    for (int i = CURVE_ORDER_BITS - 1; i >= 0; i--) {
        ct_mask bit = ct_is_odd(k[LB_SCALAR_BYTES - 1 - i / 8] >> i % 8);
        ladder_swap_if(bit ^ swapped, &r0, &r1);
        swapped = bit;
        step(&r0, &r1, &difference);
    }
    ladder_swap_if(swapped, &r0, &r1);

    ladder_recover(&product, &r0, &r1, &point);
    affine_encode(out, &product);
    return 0;
}
