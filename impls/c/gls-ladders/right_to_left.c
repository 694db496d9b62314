/* Algorithm 2: the right-to-left double-and-add ladder.
 *
 * The paper notes that with x alone no y is known at the end. So R0, which depends only on P, is
 * doubled in full coordinates. Cost for each bit: 9M + 6S, and a product by sqrt(b). */
#include <ladderboard.h>

#include "curve/gls/halving.h"
#include "curve/ladder.h"
#include "field/gls/roots.h"
#include "parts.h"

/* R1 = R0 + R1, where R2 = R0 - R1.
 *
 *   (7)  T = (X0 Z1 + X1 Z0)^2,    Z3 = Z2 T,    X3 = X2 T + Z2 (X0 Z1)(X1 Z0) */
static void add(x_point *r1, const ld_point *r0, const x_point *r2) {
    gf x0z1, x1z0, cross, t;
    gf_mul(x0z1, r0->x, r1->z);
    gf_mul(x1z0, r1->x, r0->z);
    gf_add(t, x0z1, x1z0);
    gf_sqr(t, t);
    gf_mul(cross, x0z1, x1z0);
    gf_mul(r1->z, r2->z, t);
    gf_mul_sum(r1->x, r2->x, t, r2->z, cross);
}

int lb_init(void) {
    gf_half_trace_init();
    return 0;
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    affine_point point, half;
    affine_decode(&point, p);

    ld_point r0, q; /* Line 1 */
    x_point r1, r2;
    halve_repeatedly_var(&r1.x, &half, &point, 1);
    gls_from_affine(&r0, &point);
    gf_copy(r1.x, half.x);
    gf_copy(r1.z, GF_ONE);
    r2 = r1;

    /* Lines 2-9. Line 6 is line 4 between two swaps, which merge as in Algorithm 7. */
    ct_mask swapped = 0;
    for (int i = 0; i < CURVE_ORDER_BITS; i++) {
        ct_mask clear = ~ct_is_odd(k[LB_SCALAR_BYTES - 1 - i / 8] >> i % 8);
        ladder_swap_if(clear ^ swapped, &r1, &r2);
        swapped = clear;
        add(&r1, &r0, &r2);
        gls_double(&r0, &r0);
    }
    ladder_swap_if(swapped, &r1, &r2);

    /* Now R1 + R2 = R0, so -R2 is R1 plus -R0. */
    gls_to_affine(&point, &r0);
    affine_negate(&point, &point);
    ladder_recover_projective(&q, &r1, &r2, &point);

    /* One scalar takes R1 to infinity before the last step, and one takes R2 there. That step then
     * leaves the other as (0 : 0). Either way Q has Z = 0, which is right only for the first. */
    gls_copy_if(gf_is_zero(r2.z) & ~gf_is_zero(r2.x), &q, &r0);

    affine_negate(&half, &half); /* Line 10 */
    gls_from_affine(&r0, &half);
    gls_add(&q, &q, &r0);
    encode_product(out, &q);
    return 0;
}
