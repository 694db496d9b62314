/* Algorithm 2 as published. Its length, its operands and its last line depend on the scalar. */
#ifndef CHAIN_H
#define CHAIN_H

#include "integer.h"
#include "stam.h"

enum rule { R1, R1_PRIME, R2, R2_PRIME };

/* All that the point arithmetic needs to know of k1 and k2. */
typedef struct {
    uint8_t rules[2 * (GLV_BITS + 1)]; /* the S-sequence; each rule takes a bit from d or e */
    int length;
    integer d, e; /* where the rules end: they are equal, or one is 0 */
    ct_mask signs_differ;
} chain;

/* Lines 1 and 3-5, for k1 and k2 of at most GLV_BITS + 1 bits. */
void chain_plan_var(chain *plan, integer k1, integer k2);

/* The multiplier of line 18. It divides k1 and k2, and is 0 only if both are. */
integer chain_multiplier(const chain *plan);

/* Lines 2 and 6-18: r = k1 P + k2 psi(P), for the encoded point P. */
void chain_run_var(x_point *r, const chain *plan, const uint8_t *p);

/* r = d r, for d >= 0 and r not infinity. */
void chain_multiply_var(x_point *r, integer d);

#endif
