#include "digits.h"

/* The rows are those of mu = -1. Putting -tau for tau turns them into those of mu = 1. */
#define ROW(u, beta, gamma, from, sign, power)                                                     \
    {u, beta, (gamma) * -ZTAU_MU, from, (sign) * ((power) % 2 ? -ZTAU_MU : 1), power}

#if ZTAU_NORM == 2
static const digit WIDTH_3[] = {ROW(1, 1, 0, 0, 1, 0), ROW(3, 1, 1, 1, 1, 1)};

/* Widths 2 and 4 have the first one and the first four of these. */
static const digit WIDTH_5[] = {
    ROW(1, 1, 0, 0, 1, 0),     /* alpha_1 = 1 */
    ROW(3, -3, -1, -1, 1, 2),  /* alpha_3 = -1 + tau^2 */
    ROW(5, -1, -1, 1, 1, 2),   /* alpha_5 = 1 + tau^2 */
    ROW(7, 1, -1, 1, -1, 1),   /* alpha_7 = 1 - tau */
    ROW(9, -3, -2, 3, -1, 1),  /* alpha_9 = alpha_3 - tau */
    ROW(11, -1, -2, 5, -1, 1), /* alpha_11 = alpha_5 - tau */
    ROW(13, 1, -2, 7, -1, 1),  /* alpha_13 = alpha_7 - tau */
    ROW(15, 1, 3, -11, 1, 1),  /* alpha_15 = -alpha_11 + tau */
};

static const digit WIDTH_6[] = {
    ROW(1, 1, 0, 0, 1, 0),       ROW(25, -1, 1, -1, 1, 1),    ROW(27, 1, 1, 1, 1, 1),
    ROW(29, 3, 1, 1, -1, 2),     ROW(3, 3, 0, 29, -1, 1),     ROW(9, -3, -2, -29, -1, 1),
    ROW(11, -1, -2, -27, -1, 1), ROW(13, 1, -2, -25, -1, 1),  ROW(15, 1, 3, -11, 1, 1),
    ROW(17, 3, 3, -9, 1, 1),     ROW(21, -3, -4, -17, -1, 1), ROW(23, -3, 1, -3, 1, 1),
    ROW(31, 5, 1, 3, -1, 2),     ROW(5, 5, 0, 31, -1, 1),     ROW(7, -5, -2, -31, -1, 1),
    ROW(19, 5, 3, -7, 1, 1),
};

const digit *digit_list_w(int w) {
    return w == 3 ? WIDTH_3 : w == 6 ? WIDTH_6 : WIDTH_5;
}
#else
static const digit WIDTH_2[] = {ROW(1, 1, 0, 0, 1, 0), ROW(3, -1, -1, -1, -1, 1)};

static const digit WIDTH_3[] = {
    ROW(1, 1, 0, 0, 1, 0),      ROW(11, -1, 1, -1, 1, 1), ROW(13, 1, 1, 1, 1, 1),
    ROW(7, -1, -2, -13, -1, 1), ROW(15, 3, 1, -1, -1, 2), ROW(3, 3, 0, 15, -1, 1),
    ROW(5, -3, -2, -15, -1, 1), ROW(9, -3, 1, -3, 1, 1),
};

static const digit WIDTH_4[] = {
    ROW(1, 1, 0, 0, 1, 0),      ROW(19, -1, -1, -1, -1, 1), ROW(21, 1, -1, 1, -1, 1),
    ROW(39, -1, -2, 19, -1, 1), ROW(41, 1, -2, 21, -1, 1),  ROW(59, -1, -3, 39, -1, 1),
    ROW(61, 1, -3, 41, -1, 1),  ROW(49, 1, 4, -59, 1, 1),   ROW(47, -1, 4, -61, 1, 1),
    ROW(15, -5, -1, -1, 1, 2),  ROW(5, 5, 0, -15, -1, 1),   ROW(35, -5, -2, 15, -1, 1),
    ROW(25, 5, -1, 5, -1, 1),   ROW(55, -5, -3, 35, -1, 1), ROW(45, 5, -2, 25, -1, 1),
    ROW(17, -3, -1, 1, 1, 2),   ROW(3, 3, 0, -17, -1, 1),   ROW(37, -3, -2, 17, -1, 1),
    ROW(23, 3, -1, 3, -1, 1),   ROW(57, -3, -3, 37, -1, 1), ROW(43, 3, -2, 23, -1, 1),
    ROW(51, 3, 4, -57, 1, 1),   ROW(63, 3, -3, 43, -1, 1),  ROW(31, -9, -2, 15, 1, 2),
    ROW(11, -9, -1, 31, 1, 1),  ROW(9, 9, 0, -11, -1, 1),   ROW(29, 9, -1, 9, -1, 1),
    ROW(33, -7, -2, 17, 1, 2),  ROW(13, -7, -1, 33, 1, 1),  ROW(53, -7, -3, 33, -1, 1),
    ROW(7, 7, 0, -13, -1, 1),   ROW(27, 7, -1, 7, -1, 1),
};

const digit *digit_list_w(int w) {
    return w == 2 ? WIDTH_2 : w == 3 ? WIDTH_3 : WIDTH_4;
}
#endif

void digit_subtract_w(ztau *r, int32_t u, int w) {
    const digit *list = digit_list_w(w);
    ct_mask negative = ct_is_negative(u);
    int32_t magnitude = ct_negate_if(negative, u), beta = 0, gamma = 0;
    for (int i = 0; i < DIGIT_COUNT_W(w); i++) {
        ct_mask wanted = ct_equal(list[i].u, magnitude);
        beta |= ct_select(wanted, list[i].beta, 0);
        gamma |= ct_select(wanted, list[i].gamma, 0);
    }
    ztau_add_small(r, ct_negate_if(~negative, beta), ct_negate_if(~negative, gamma));
}

#if !defined(TAU_OVER_F4)
void digit_term(affine_point *r, const digit *alpha, const affine_point *p) {
    gf_sqr_times(r->x, p->x, alpha->power);
    gf_sqr_times(r->y, p->y, alpha->power);
    if (alpha->sign < 0) {
        affine_negate(r, r);
    }
}

/* Cost: a mixed addition for each entry but the first, since tau keeps p affine. */
void digit_multiples_w_var(ld_point *table, const affine_point *p, int w) {
    ld_from_affine(&table[0], p);
    for (int i = 1; i < DIGIT_COUNT_W(w); i++) {
        const digit *alpha = &digit_list_w(w)[i];
        ld_point *entry = &table[digit_index(alpha->u)];
        *entry = table[digit_index(alpha->from)];
        if (alpha->from < 0) {
            ld_negate(entry, entry);
        }
        affine_point term;
        digit_term(&term, alpha, p);
        ld_add_mixed_var(entry, entry, &term);
    }
}
#endif
