/* The back end of clmul.h for 64-bit Arm with PMULL: one instruction for each function. */
#ifndef CLMUL_PMULL_H
#define CLMUL_PMULL_H

#include <arm_neon.h>

ALWAYS_INLINE block clmul(block a, block b, int lane) {
    return (block)vreinterpretq_u64_p128(lane ? vmull_high_p64((poly64x2_t)a, (poly64x2_t)b)
                                              : vmull_p64(a[0], b[0]));
}

ALWAYS_INLINE block clmul_square(block a, int lane) {
    return clmul(a, a, lane);
}

ALWAYS_INLINE block clmul_sparse(block a, int lane, uint64_t sparse) {
    return clmul(a, (block){sparse, sparse}, lane);
}

#endif
