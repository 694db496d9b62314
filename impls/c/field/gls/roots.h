/* What point halving asks of the field: traces, square roots and roots of l^2 + l = c. */
#ifndef GLS_ROOTS_H
#define GLS_ROOTS_H

#include "../field.h"
#include "base.h"

/* Whether Tr(a) = 1. The trace down to the base field is a + conjugate(a) = a1. */
static inline ct_mask gf_trace(const gf a) {
    return ct_is_odd(base_trace(gf_half(a, 1)));
}

/* r = sqrt(a) */
void gf_sqrt(gf r, const gf a);

/* Fills the table of half-traces, of 64 KiB. Call it once, before gf_solve_quadratic_var. */
void gf_half_trace_init(void);

/* r = either root of r^2 + r = c, where Tr(c) = 0. It looks up a table by c, which is public. */
void gf_solve_quadratic_var(gf r, const gf c);

#endif
