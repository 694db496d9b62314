#include "digits.h"

_Static_assert(CURVE_MU == -1 && DIGIT_WIDTH == 5, "These digits are those of mu = -1 and w = 5.");
_Static_assert(DIGIT_COUNT <= LD_MAX_BATCH, "A table is converted with a single inversion.");

/* t_w: the even root of t^2 - mu t + 2 modulo 2^w, and so the residue of tau. */
#define TAU_RESIDUE 26

/* alpha_u = beta + gamma tau. For u > 1 it is also alpha_from + sign tau^power, with |from| < u. */
static const struct {
    int8_t beta, gamma, from, sign, power;
} ALPHA[DIGIT_COUNT] = {
    {1, 0, 0, 0, 0},    /* alpha_1 = 1 */
    {-3, -1, -1, 1, 2}, /* alpha_3 = -1 + tau^2 */
    {-1, -1, 1, 1, 2},  /* alpha_5 = 1 + tau^2 */
    {1, -1, 1, -1, 1},  /* alpha_7 = 1 - tau */
    {-3, -2, 3, -1, 1}, /* alpha_9 = alpha_3 - tau */
    {-1, -2, 5, -1, 1}, /* alpha_11 = alpha_5 - tau */
    {1, -2, 7, -1, 1},  /* alpha_13 = alpha_7 - tau */
    {1, 3, -11, 1, 1},  /* alpha_15 = -alpha_11 + tau */
};

int32_t digit_residue(const ztau *r) {
    return (r->r0[0] + r->r1[0] * TAU_RESIDUE) & ((1 << DIGIT_WIDTH) - 1);
}

int32_t digit_signed_residue(const ztau *r) {
    const int32_t half = 1 << (DIGIT_WIDTH - 1);
    return (digit_residue(r) ^ half) - half;
}

void digit_subtract(ztau *r, int32_t u) {
    uint32_t index = digit_index(u);
    int32_t beta = 0, gamma = 0;
    UNROLL for (uint32_t i = 0; i < DIGIT_COUNT; i++) {
        ct_mask wanted = ct_equal(i, index);
        beta |= ct_select(wanted, ALPHA[i].beta, 0);
        gamma |= ct_select(wanted, ALPHA[i].gamma, 0);
    }
    ct_mask positive = ~ct_is_negative(u);
    ztau_add_small(r, ct_negate_if(positive, beta), ct_negate_if(positive, gamma));
}

/* Cost: 7 mixed additions, since tau keeps p affine. */
void digit_multiples_var(ld_point table[DIGIT_COUNT], const affine_point *p) {
    ld_from_affine(&table[0], p);
    for (int i = 1; i < DIGIT_COUNT; i++) {
        table[i] = table[digit_index(ALPHA[i].from)];
        if (ALPHA[i].from < 0) {
            ld_negate(&table[i], &table[i]);
        }
        affine_point term;
        gf_sqr_times(term.x, p->x, ALPHA[i].power);
        gf_sqr_times(term.y, p->y, ALPHA[i].power);
        if (ALPHA[i].sign < 0) {
            affine_negate(&term, &term);
        }
        ld_add_mixed_var(&table[i], &table[i], &term);
    }
}
