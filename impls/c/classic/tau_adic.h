/* Algorithm 22 for a width from 2 to 6, in the two parts that the three tau-adic methods share. */
#ifndef CLASSIC_TAU_ADIC_H
#define CLASSIC_TAU_ADIC_H

#include "curve/digits.h"

#include "method.h"

/* Step 1: table[u/2] = alpha_u P for each odd u below 2^(w-1). */
static inline void tau_table_var(affine_point *table, const affine_point *p, int w) {
    table[0] = *p;
    for (int i = 1; i < DIGIT_COUNT_W(w); i++) {
        const digit *alpha = &digit_list_w(w)[i];
        affine_point from = table[digit_index(alpha->from)], term;
        if (alpha->from < 0) {
            affine_negate(&from, &from);
        }
        digit_term(&term, alpha, p);
        affine_add_var(&table[digit_index(alpha->u)], &from, &term);
    }
}

/* Steps 2 to 4, on TNAF_w(k partmod delta): r = kP, where the table is that of P. */
void tau_multiply_var(affine_point *r, const uint8_t *k, const affine_point *table, int w);

#endif
