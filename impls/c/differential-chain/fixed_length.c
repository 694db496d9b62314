/* Algorithm 1 in constant time: every scalar takes the same steps, on operands chosen by masks.
 *
 * The invariant is kP = d Ru + e Rv. R1' and R2' are R1 and R2 after exchanging (d, Ru) with
 * (e, Rv), and R2 is R1 after exchanging Rv with R-delta, so one step serves all four rules.
 *
 * There is no line 6. When d = e, R1 forms Ru + Rv and leaves d = 0. Whenever what is left is
 * g R + 0 with g odd, the chain starts again on g R + 1 infinity, which multiplies by g. (R1 halves
 * an even g first. A half-scalar of 0 takes the same path.) Once g = 1, each further step starts
 * again and ends where it began, with the answer in Rv, so no step is a dummy.
 *
 * A step takes a bit from d or e, and one bit is left at the end. Starting again adds a bit, but
 * only once for g > 1, and the step that left 0 took at least two. */
#include <ladderboard.h>

#include "integer.h"
#include "stam.h"

enum { STEPS = 2 * GLV_BITS - 1 };

static inline void copy_if(ct_mask mask, x_point *r, const x_point *p) {
    gf_copy_if(mask, r->x, p->x);
    gf_copy_if(mask, r->z, p->z);
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    integer halves[2];
    integer_decompose(halves, k);
    integer d = integer_abs(halves[0]), e = integer_abs(halves[1]);

    registers r;
    stam_start(&r, p, integer_is_negative(halves[0]) ^ integer_is_negative(halves[1]));

    for (int i = 0; i < STEPS; i++) {
        ct_mask one_is_odd = integer_is_odd(d) ^ integer_is_odd(e);
        ct_mask again = one_is_odd & (integer_is_zero(d) | integer_is_zero(e));
        ct_mask rule2 = one_is_odd & ~again;
        ct_mask prime = (rule2 & integer_is_odd(d)) | (~rule2 & integer_less(d, e));

        integer to_halve = integer_select(prime, e, d);
        e = integer_select(prime, d, e);
        ladder_swap_if(prime, &r.u, &r.v);

        e = integer_select(again, INTEGER_ONE, e);
        copy_if(again, &r.v, &STAM_INFINITY);
        copy_if(again, &r.delta, &r.u);

        d = integer_halve(integer_select(rule2, to_halve, integer_sub(to_halve, e)));
        ladder_swap_if(rule2, &r.v, &r.delta);
        stam_step(&r.u, &r.v, &r.delta);
        ladder_swap_if(rule2, &r.v, &r.delta);
    }

    stam_encode(out, &r.v);
    return 0;
}
