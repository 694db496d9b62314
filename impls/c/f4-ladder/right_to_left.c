/* The right-to-left Montgomery ladder for the generator of a curve with b = 1, in constant time.
 * Section 6.3 of the paper takes it from Oliveira, Aranha, López and Rodríguez-Henríquez, SAC 2014,
 * whose Algorithm 2 and formula numbers these are.
 *
 * Before step i, R1 = S + (k mod 2^i) G and R1 + R2 = 2^i G. So each is the difference that adding
 * 2^i G to the other needs. Algorithm 2 takes S = G/2, which makes a difference infinity for a few
 * scalars. Here S = (0, 1), of order 2, and neither ever enters the group of G. Adding S inverts x,
 * so it is taken off again by exchanging X and Z.
 *
 * Cost: 5M + 1S for each bit of n, and 1I + 10M + 1S to recover y. */
#include <ladderboard.h>

#include "curve/ladder.h"

#if !defined(LB_CURVE_K4_163)
#error "This ladder needs k4-163, the curve over F4 with b = 1, and this curve is another."
#endif

static gf multiples[CURVE_ORDER_BITS]; /* the x of 2^i G */
static affine_point difference;        /* -(R1 + R2) after the last step */

/* With s = x + y/x, twice (x, y) is (x', x^2 + (s + 1) x'), where x' = s^2 + s + a. */
static void affine_double(affine_point *p) {
    gf slope, xx, t;
    gf_inv(slope, p->x);
    gf_mul(slope, slope, p->y);
    gf_add(slope, slope, p->x);
    gf_sqr(xx, p->x);

    gf_add(t, slope, GF_ONE);
    gf_mul(slope, slope, t);
    curve_mul_a(p->x, GF_ONE);
    gf_add(p->x, p->x, slope);
    gf_mul(p->y, t, p->x);
    gf_add(p->y, p->y, xx);
}

int lb_init(void) {
    affine_point multiple = CURVE_GENERATOR;
    for (int i = 0; i < CURVE_ORDER_BITS; i++) {
        gf_copy(multiples[i], multiple.x);
        affine_double(&multiple);
    }
    affine_negate(&difference, &multiple);
    return 0;
}

int lb_scalarmult_base(uint8_t *out, const uint8_t *k) {
    x_point r1, r2; /* S and G + S */
    gf_copy(r1.x, GF_ZERO);
    gf_copy(r1.z, GF_ONE);
    gf_copy(r2.x, GF_ONE);
    gf_copy(r2.z, multiples[0]);

    /* A clear bit is a set one between two swaps, and neighbouring swaps merge into one. */
    ct_mask swapped = 0;
    for (int i = 0; i < CURVE_ORDER_BITS; i++) {
        ct_mask clear = ~ct_is_odd(k[LB_SCALAR_BYTES - 1 - i / 8] >> i % 8);
        ladder_swap_if(clear ^ swapped, &r1, &r2);
        swapped = clear;
        ladder_add_affine(&r1, multiples[i], &r2);
    }
    ladder_swap_if(swapped, &r1, &r2);

    gf_swap_if(~(ct_mask)0, r1.x, r1.z);
    gf_swap_if(~(ct_mask)0, r2.x, r2.z);

    affine_point product;
    ladder_recover(&product, &r1, &r2, &difference);
    affine_encode(out, &product);
    return 0;
}
