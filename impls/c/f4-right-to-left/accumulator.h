/* Points in lambda coordinates that may also be infinity, and an addition with no exceptions.
 * Every function is constant-time. */
#ifndef ACCUMULATOR_H
#define ACCUMULATOR_H

#include "curve/lambda.h"

/* Linear passes move two blocks at a time, in one register where the processor has one so wide. */
typedef uint64_t block_pair __attribute__((vector_size(32)));
#define ACCUMULATOR_PAIRS (3 * GF_BLOCKS / 2 + 1)

/* Where `empty` is true this is infinity, and `point` may hold anything. */
typedef union {
    block_pair pairs[ACCUMULATOR_PAIRS];
    struct {
        lambda_point point;
        ct_mask empty;
    };
} accumulator;

/* r = r + sign q, for any r and q. sign is not 0, and only whether it is negative counts. */
void accumulator_add(accumulator *r, int32_t sign, const accumulator *q);

/* r = r + q, provided that r is not ±q. It may be infinity. */
void accumulator_add_distinct(accumulator *r, const lambda_affine *q);

/* r = table[index], by a linear pass (section 6.4.2). */
void accumulator_load(accumulator *r, const accumulator *table, uint32_t count, uint32_t index);

/* table[index] = q, by a linear pass, where `old` is what it holds now. */
void accumulator_store(accumulator *table, uint32_t count, uint32_t index, const accumulator *old,
                       const accumulator *q);

#endif
