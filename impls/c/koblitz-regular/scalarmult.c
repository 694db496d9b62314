/* Algorithm 5 of Oliveira, Aranha, López and Rodríguez-Henríquez, SAC 2014: protected scalar
 * multiplication on a Koblitz curve. Over F4 it is Algorithm 1 of "Koblitz curves over quadratic
 * fields": left-to-right tau-and-add. Cost on K-283 with w = 5: 79 additions, 280 Frobenius maps
 * and 2 inversions.
 *
 * lambda_add_mixed cannot add s P and t P if s = ±t modulo delta. It is never asked to. Here s ± t
 * is either of norm below n, or within a few units of rho, whose coordinates in units of delta are
 * within 0.51 of zero. So s ± t is a multiple of delta only if it is 0 in Z[tau]. Whatever mu and q
 * are, it is not:
 *
 * - in lines 6 and 12, tau divides one of s and t but not the other;
 * - in the subtraction of P, t has r1 = 0 and s has odd r1;
 * - in the subtraction of tau(P), s - t = rho is not 0 since k is not, and s + t has |r1| >= 2
 *   because line 3 moves r1 away from zero. With the printed r1 + 1, rho = -2 tau would fail. */
#include <ladderboard.h>

#include "recode.h"

#include "curve/lambda.h"

/* table[u/2] = alpha_u p, with one addition for each entry but the first. */
static void precompute(lambda_affine table[DIGIT_COUNT], const affine_point *p) {
    lambda_point powers[DIGIT_MAX_POWER + 1], multiples[DIGIT_COUNT];
    lambda_from_xy(&powers[0], p);
    for (int i = 1; i <= DIGIT_MAX_POWER; i++) {
        lambda_frobenius(&powers[i], &powers[i - 1], 1);
    }

    multiples[0] = powers[0];
    for (int i = 1; i < DIGIT_COUNT; i++) {
        const digit *alpha = &digit_list_w(DIGIT_WIDTH)[i];
        lambda_point from = multiples[digit_index(alpha->from)], term = powers[alpha->power];
        lambda_negate_point_if(ct_is_negative(alpha->from), &from);
        lambda_negate_point_if(ct_is_negative(alpha->sign), &term);
        lambda_add(&multiples[digit_index(alpha->u)], &from, &term);
    }
    lambda_to_affine(table, multiples, DIGIT_COUNT);
}

/* r = alpha_u P, by a pass over the whole table. */
static void look_up(lambda_affine *r, const lambda_affine table[DIGIT_COUNT], int32_t u) {
    uint32_t index = digit_index(u);
    gf x = {0}, l = {0};
    for (uint32_t i = 0; i < DIGIT_COUNT; i++) {
        ct_mask wanted = ct_equal(i, index);
        gf_add_if(wanted, x, table[i].x);
        gf_add_if(wanted, l, table[i].l);
    }
    gf_copy(r->x, x);
    gf_copy(r->l, l);
    lambda_negate_if(ct_is_negative(u), r);
}

/* q = q - step p, for a step of -1, 0 or 1. The sum is computed even where it is discarded. */
static void undo_step(lambda_point *q, lambda_affine p, int32_t step) {
    lambda_point sum;
    lambda_negate_if(~ct_is_negative(step), &p);
    lambda_add_mixed(&sum, q, &p);
    lambda_copy_if(ct_is_odd((uint32_t)step), q, &sum);
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    /* Lines 1-4. */
    ztau rho;
    int8_t digits[REGULAR_STEPS + 1];
    int32_t steps[2];
    ztau_partmod(&rho, k);
    regular_make_odd(steps, &rho);
    regular_recode(digits, &rho);

    /* Lines 5-6, which see only the public point. */
    affine_point point;
    lambda_affine table[DIGIT_COUNT];
    affine_decode(&point, p);
    precompute(table, &point);

    /* Lines 8-13. Q starts at the top digit's point, as infinity has no lambda coordinates. */
    lambda_point q;
    lambda_affine term;
    look_up(&term, table, digits[REGULAR_STEPS]);
    lambda_from_affine(&q, &term);
    for (int i = REGULAR_STEPS - 1; i >= 0; i--) {
        lambda_frobenius(&q, &q, DIGIT_WIDTH - 1);
        look_up(&term, table, digits[i]);
        lambda_add_mixed(&q, &q, &term);
    }

    /* Line 14. */
    lambda_frobenius_affine(&term, &table[0], 1);
    undo_step(&q, table[0], steps[0]);
    undo_step(&q, term, steps[1]);

    lambda_to_xy(&point, &q);
    affine_encode(out, &point);
    return 0;
}
