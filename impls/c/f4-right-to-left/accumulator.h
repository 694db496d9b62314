/* Points in lambda coordinates that may also be infinity, and an addition with no exceptions.
 * Every function is constant-time. */
#ifndef ACCUMULATOR_H
#define ACCUMULATOR_H

#include "curve/lambda.h"

/* Where `empty` is true this is infinity, and `point` may hold anything. */
typedef struct {
    lambda_point point;
    ct_mask empty;
} accumulator;

/* r = r + sign q, for any r and q. sign is not 0, and only whether it is negative counts. */
void accumulator_add(accumulator *r, int32_t sign, const accumulator *q);

/* r = r + q, provided that r is not ±q. It may be infinity. */
void accumulator_add_distinct(accumulator *r, const lambda_affine *q);

/* r = table[index], by a linear pass (section 6.4.2). */
static inline void accumulator_load(accumulator *r, const accumulator *table, uint32_t count,
                                    uint32_t index) {
    gf x = {0}, l = {0}, z = {0};
    ct_mask empty = 0;
    for (uint32_t i = 0; i < count; i++) {
        ct_mask wanted = ct_equal(i, index);
        gf_add_if(wanted, x, table[i].point.x);
        gf_add_if(wanted, l, table[i].point.l);
        gf_add_if(wanted, z, table[i].point.z);
        empty |= wanted & table[i].empty;
    }
    gf_copy(r->point.x, x);
    gf_copy(r->point.l, l);
    gf_copy(r->point.z, z);
    r->empty = empty;
}

/* r = q, if mask is true. */
static inline void accumulator_copy_if(ct_mask mask, accumulator *r, const accumulator *q) {
    lambda_copy_if(mask, &r->point, &q->point);
    r->empty ^= mask & (r->empty ^ q->empty);
}

/* table[index] = q, by a linear pass. */
static inline void accumulator_store(accumulator *table, uint32_t count, uint32_t index,
                                     accumulator q) {
    for (uint32_t i = 0; i < count; i++) {
        accumulator_copy_if(ct_equal(i, index), &table[i], &q);
    }
}

#endif
