/* The Montgomery ladder in López and Dahab's x-only coordinates, in constant time. Line and formula
 * numbers are those of Algorithm 1 in Oliveira, Aranha, López and Rodríguez-Henríquez, SAC 2014.
 * Cost: 5M + 4S for each bit of n, and 1I + 10M + 1S to recover y. */
#include <ladderboard.h>

#include "curve/ladder.h"

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    affine_point point, product;
    affine_decode(&point, p);

    /* Line 1 starts from (P, 2P) at the top set bit, and so shows the length of k. Leading zeros
     * leave (infinity, P) as it is, so from there every k takes the same number of steps. */
    x_point r0, r1;
    gf_copy(r0.x, GF_ONE);
    gf_copy(r0.z, GF_ZERO);
    gf_copy(r1.x, point.x);
    gf_copy(r1.z, GF_ONE);

    /* Lines 2-8. Line 4 is line 6 between two swaps, and neighbouring swaps merge into one. */
    ct_mask swapped = 0;
    for (int i = CURVE_ORDER_BITS - 1; i >= 0; i--) {
        ct_mask bit = ct_is_odd(k[LB_SCALAR_BYTES - 1 - i / 8] >> i % 8);
        ladder_swap_if(bit ^ swapped, &r0, &r1);
        swapped = bit;
        ladder_step(&r0, &r1, point.x);
    }
    ladder_swap_if(swapped, &r0, &r1);

    ladder_recover(&product, &r0, &r1, &point);
    affine_encode(out, &product);
    return 0;
}
