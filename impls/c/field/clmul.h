/* Carry-less multiplication of 64-bit words: all that the field asks of a processor.
 *
 * A back end defines three constant-time functions, each giving a 128-bit product in F2[z]. `lane`
 * is 0 or 1 and, like `sparse`, is known at compile time.
 *
 *   block clmul(block a, block b, int lane)                  a[lane] * b[lane]
 *   block clmul_square(block a, int lane)                    a[lane]^2
 *   block clmul_sparse(block a, int lane, uint64_t sparse)   a[lane] * sparse, of few set bits
 */
#ifndef CLMUL_H
#define CLMUL_H

#include <stdint.h>

/* Two words, the low one first. gcc and clang keep it in a vector register where there is one. */
typedef uint64_t block __attribute__((vector_size(16)));

/* Blocks stay in registers only if every index is a constant. gcc must be told to unroll. clang
 * does it unasked, and worse if told, for then it unrolls before it knows the count. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#if defined(__clang__)
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

/* The middle two words of the four-word number high:low. */
ALWAYS_INLINE block block_straddle(block low, block high) {
    return (block){low[1], high[0]};
}

#if defined(__PCLMUL__)
#include "clmul_pclmul.h"
#elif defined(__aarch64__) && (defined(__ARM_FEATURE_AES) || defined(__ARM_FEATURE_CRYPTO))
#include "clmul_pmull.h"
#else
#include "clmul_portable.h"
#endif

/* For a field's products in a header. Without a multiplier they are hundreds of instructions each,
 * and better called than copied. */
#if defined(CLMUL_PORTABLE_H)
#define GF_INLINE static __attribute__((noinline, unused))
#else
#define GF_INLINE ALWAYS_INLINE
#endif

#endif
