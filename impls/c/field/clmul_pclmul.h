/* The back end of clmul.h for x86-64 with PCLMULQDQ: one instruction for each function. */
#ifndef CLMUL_PCLMUL_H
#define CLMUL_PCLMUL_H

#include <wmmintrin.h>

ALWAYS_INLINE block clmul(block a, block b, int lane) {
    return (block)(lane ? _mm_clmulepi64_si128((__m128i)a, (__m128i)b, 0x11)
                        : _mm_clmulepi64_si128((__m128i)a, (__m128i)b, 0x00));
}

ALWAYS_INLINE block clmul_square(block a, int lane) {
    return clmul(a, a, lane);
}

ALWAYS_INLINE block clmul_sparse(block a, int lane, uint64_t sparse) {
    return clmul(a, (block){sparse, sparse}, lane);
}

#endif
