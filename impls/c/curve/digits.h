/* The digits of a width-w tau-adic expansion, for w from 2 to 6: alpha_u is the element of least
 * norm that is u modulo tau^w, for odd u with |u| < 2^(w-1), and alpha_-u = -alpha_u. An expansion
 * stores u; a table holds alpha_u at u/2.
 *
 * Where tau has norm 4, w is from 2 to 4. There alpha_u has the residue u modulo 2^(2w-1), which
 * takes the place of 2^w throughout.
 *
 * A function whose name has `_w` takes the width, which is public. The rest use DIGIT_WIDTH. */
#ifndef DIGITS_H
#define DIGITS_H

#include "ztau.h"

#include "lopez_dahab.h"

#if !defined(DIGIT_WIDTH)
#define DIGIT_WIDTH 5
#endif
_Static_assert(DIGIT_WIDTH >= 2 && DIGIT_WIDTH <= 6, "There are digits for widths 2 to 6 only.");
_Static_assert(ZTAU_NORM == 2 || DIGIT_WIDTH <= 4, "This curve has digits up to width 4 only.");

/* The bits of a residue, and the number of positive digits. */
#define DIGIT_BITS_W(w) (ZTAU_BITS * ((w) - 1) + 1)
#define DIGIT_COUNT_W(w) (1 << (DIGIT_BITS_W(w) - 2))
#define DIGIT_COUNT DIGIT_COUNT_W(DIGIT_WIDTH)

/* alpha_u = beta + gamma tau, whose norm is at most 1, 2, 8, 16 and 29 for the five widths, or
 * 4, 19 and 94 for the three. For u > 1 it is also alpha_from + sign tau^power, where `from` may be
 * negative. */
typedef struct {
    int8_t u, beta, gamma, from, sign, power;
} digit;

/* No `power` is higher. That of alpha_1 is 0, and its `sign` is 1. */
#define DIGIT_MAX_POWER 2

/* The DIGIT_COUNT_W(w) positive digits, in an order that builds a table with one addition for each
 * entry: alpha_1 comes first, and ±alpha_from before alpha_u. */
const digit *digit_list_w(int w);

/* r = r - alpha_u. Constant-time. */
void digit_subtract_w(ztau *r, int32_t u, int w);

/* The integer in [0, 2^w) that is congruent to r modulo tau^w. Constant-time. */
static inline int32_t digit_residue_w(const ztau *r, int w) {
    /* t_w, the residue of tau, is the even root of t^2 - mu t + q modulo 2^w. */
    const uint32_t t_w = (uint32_t)((ZTAU_NORM == 2 ? 26 : 108) * -ZTAU_MU);
    return (r->r0[0] + r->r1[0] * t_w) & ((1u << DIGIT_BITS_W(w)) - 1);
}

/* The same in [-2^(w-1), 2^(w-1)), which the papers write "mods". Constant-time. */
static inline int32_t digit_signed_residue_w(const ztau *r, int w) {
    const int32_t half = 1 << (DIGIT_BITS_W(w) - 1);
    return (digit_residue_w(r, w) ^ half) - half;
}

/* Where a table holds ±alpha_u. Constant-time. */
static inline uint32_t digit_index(int32_t u) {
    return (uint32_t)ct_negate_if(ct_is_negative(u), u) >> 1;
}

static inline void digit_subtract(ztau *r, int32_t u) {
    digit_subtract_w(r, u, DIGIT_WIDTH);
}

static inline int32_t digit_residue(const ztau *r) {
    return digit_residue_w(r, DIGIT_WIDTH);
}

static inline int32_t digit_signed_residue(const ztau *r) {
    return digit_signed_residue_w(r, DIGIT_WIDTH);
}

#if !defined(TAU_OVER_F4)
/* r = sign tau^power(p): what alpha_u p has more than alpha_from p. */
void digit_term(affine_point *r, const digit *alpha, const affine_point *p);

/* table[u/2] = alpha_u p for each positive u, where p is public and has order n. */
void digit_multiples_w_var(ld_point *table, const affine_point *p, int w);

static inline void digit_multiples_var(ld_point table[DIGIT_COUNT], const affine_point *p) {
    digit_multiples_w_var(table, p, DIGIT_WIDTH);
}
#endif

#endif
