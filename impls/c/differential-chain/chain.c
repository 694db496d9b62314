#include "chain.h"

/* Table 1. A zero would be halved for ever, so it takes no rule and is left to line 18. */
void chain_plan_var(chain *plan, integer k1, integer k2) {
    integer d = integer_abs(k1), e = integer_abs(k2);
    int length = 0;
    if (!integer_is_zero(d) && !integer_is_zero(e)) {
        while (d.low != e.low || d.high != e.high) {
            if (d.low % 2 == e.low % 2 && integer_less(e, d)) {
                plan->rules[length++] = R1;
                d = integer_halve(integer_sub(d, e));
            } else if (d.low % 2 == e.low % 2) {
                plan->rules[length++] = R1_PRIME;
                e = integer_halve(integer_sub(e, d));
            } else if (d.low % 2 == 0) {
                plan->rules[length++] = R2;
                d = integer_halve(d);
            } else {
                plan->rules[length++] = R2_PRIME;
                e = integer_halve(e);
            }
        }
    }
    plan->length = length;
    plan->d = d;
    plan->e = e;
    plan->signs_differ = integer_is_negative(k1) ^ integer_is_negative(k2);
}

integer chain_multiplier(const chain *plan) {
    return integer_select(integer_is_zero(plan->d), plan->e, plan->d);
}

void chain_run_var(x_point *result, const chain *plan, const uint8_t *p) {
    registers r;
    stam_start(&r, p, plan->signs_differ);

    for (int i = 0; i < plan->length; i++) {
        switch (plan->rules[i]) {
        case R1:
            stam_step(&r.u, &r.v, &r.delta);
            break;
        case R2:
            stam_step(&r.u, &r.delta, &r.v);
            break;
        case R1_PRIME:
            stam_step(&r.v, &r.u, &r.delta);
            break;
        case R2_PRIME:
            stam_step(&r.v, &r.delta, &r.u);
            break;
        }
    }

    if (integer_is_zero(plan->e)) {
        r.v = r.u;
    } else if (!integer_is_zero(plan->d)) {
        stam_step(&r.u, &r.v, &r.delta);
    }
    *result = r.v;
    chain_multiply_var(result, chain_multiplier(plan));
}

/* The paper leaves the method open. This is the Montgomery ladder, skipped for d = 1. */
void chain_multiply_var(x_point *r, integer d) {
    if (d.low == 1 && d.high == 0) {
        return;
    }
    uint8_t bits[GLV_BITS + 1];
    int length = 0;
    for (; !integer_is_zero(d); d = integer_halve(d)) {
        bits[length++] = d.low % 2;
    }

    x_point ladder[2] = {STAM_INFINITY, *r};
    while (length-- > 0) {
        stam_step(&ladder[bits[length]], &ladder[1 - bits[length]], r);
    }
    *r = ladder[0];
}
