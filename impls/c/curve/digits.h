/* The digits of a width-5 tau-adic expansion: alpha_u = u mod tau^5 for odd u from -15 to 15, with
 * alpha_-u = -alpha_u and |alpha_u| <= 4. An expansion stores u; a table holds alpha_u at u/2. */
#ifndef DIGITS_H
#define DIGITS_H

#include "lopez_dahab.h"
#include "ztau.h"

#define DIGIT_WIDTH 5
#define DIGIT_COUNT (1 << (DIGIT_WIDTH - 2))

/* The integer in [0, 2^w) that is congruent to r modulo tau^w. Constant-time. */
int32_t digit_residue(const ztau *r);

/* The same in [-2^(w-1), 2^(w-1)), which the papers write "mods". Constant-time. */
int32_t digit_signed_residue(const ztau *r);

/* r = r - alpha_u. Constant-time. */
void digit_subtract(ztau *r, int32_t u);

/* table[u/2] = alpha_u p for each positive u, where p is public and has order n. */
void digit_multiples_var(ld_point table[DIGIT_COUNT], const affine_point *p);

/* Where a table holds ±alpha_u. Constant-time. */
static inline uint32_t digit_index(int32_t u) {
    return (uint32_t)ct_negate_if(ct_is_negative(u), u) >> 1;
}

#endif
