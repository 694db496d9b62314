/* Cores I and II of Algorithm 6: the left-to-right ladder on the high bits of a half-scalar. */
#include "curve/ladder.h"
#include "parts.h"

void double_and_add(ld_point *r, const glv_half *k, const affine_point *p) {
    x_point r0, r1;
    gf_copy(r0.x, GF_ONE);
    gf_copy(r0.z, GF_ZERO);
    gf_copy(r1.x, p->x);
    gf_copy(r1.z, GF_ONE);

    ct_mask swapped = 0;
    for (int i = GLV_BITS - 1; i >= SPLIT; i--) {
        ct_mask bit = glv_bit(k, i);
        ladder_swap_if(bit ^ swapped, &r0, &r1);
        swapped = bit;
        ladder_step(&r0, &r1, p->x);
    }
    ladder_swap_if(swapped, &r0, &r1);

    ladder_recover_projective(r, &r0, &r1, p);
    gls_negate_if(k->negative, r);
}
