/* Algorithm 3: the right-to-left ladder over halved points, on the low bits of a half-scalar.
 *
 * R1 and R2 stay odd multiples of P_(t + 1), by less than 2^(t + 1), and R0 is an even one. So none
 * is infinity or equal to another, whatever the scalar. */
#include "curve/gls/halving.h"
#include "curve/ladder.h"
#include "parts.h"

void precompute_halvings_var(halvings *table, const affine_point *p) {
    halve_repeatedly_var(table->x, &table->last, p, SPLIT + 1);
    affine_negate(&table->opposite, p);
}

void halve_and_add(ld_point *r, const glv_half *k, const halvings *table) {
    x_point r1, r2;
    gf_copy(r1.x, table->last.x);
    gf_copy(r1.z, GF_ONE);
    r2 = r1;

    /* Lines 3-10. Line 8 is line 6 between two swaps, which merge as in Algorithm 7. */
    ct_mask swapped = 0;
    for (int i = 0; i < SPLIT; i++) {
        ct_mask clear = ~glv_bit(k, i);
        ladder_swap_if(clear ^ swapped, &r1, &r2);
        swapped = clear;
        ladder_add_affine(&r1, table->x[SPLIT - i], &r2);
    }
    ladder_swap_if(swapped, &r1, &r2);

    /* Now R1 + R2 = P, so -R2 is R1 plus -P. */
    ladder_recover_projective(r, &r1, &r2, &table->opposite);

    ld_point excess; /* Line 11 */
    gls_from_affine(&excess, &table->last);
    gf_add(excess.y, excess.y, excess.x);
    gls_add(r, r, &excess);
    gls_negate_if(k->negative, r);
}

void halve_and_add_both(ld_point *r, const uint8_t *k, const halvings *table) {
    glv_half halves[2];
    ld_point second;
    glv_decompose(halves, k, SPLIT);
    halve_and_add(r, &halves[0], table);
    halve_and_add(&second, &halves[1], table);
    gls_add_psi(r, r, &second);
}
