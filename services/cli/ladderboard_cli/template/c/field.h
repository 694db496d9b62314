/* Field arithmetic that suits any polynomial: short, constant-time, and far from the fastest. */
#ifndef FIELD_H
#define FIELD_H

#include "curve.h"

#if defined(__PCLMUL__)
#include <wmmintrin.h>
#elif defined(__ARM_FEATURE_AES)
#include <arm_neon.h>
#endif

#define WORDS (DEGREE / 64 + 1)
#define HALF_BYTES (LB_ELEMENT_BYTES / HALVES)

typedef struct {
    uint64_t word[WORDS];
} polynomial;

typedef struct {
    uint64_t word[2 * WORDS];
} unreduced;

/* half[1] * u + half[0], in a quadratic field. */
typedef struct {
    polynomial half[HALVES];
} element;

/* All ones or all zeros. The barrier keeps the compiler from making a branch of it. */
static inline uint64_t mask_of(uint64_t bit) {
    uint64_t mask = -bit;
    __asm__("" : "+r"(mask));
    return mask;
}

/* a + b where the mask is set, and a elsewhere. */
static inline polynomial add_masked(polynomial a, polynomial b, uint64_t mask) {
    for (int i = 0; i < WORDS; i++)
        a.word[i] ^= b.word[i] & mask;
    return a;
}

static inline polynomial read_polynomial(const uint8_t *bytes) {
    polynomial a = {{0}};
    for (int i = 0; i < HALF_BYTES; i++)
        a.word[i / 8] |= (uint64_t)bytes[HALF_BYTES - 1 - i] << i % 8 * 8;
    return a;
}

typedef uint64_t word_pair __attribute__((vector_size(16)));

static inline word_pair carryless(uint64_t a, uint64_t b) {
#if defined(__PCLMUL__)
    return (word_pair)_mm_clmulepi64_si128(_mm_cvtsi64_si128(a), _mm_cvtsi64_si128(b), 0);
#elif defined(__ARM_FEATURE_AES)
    return (word_pair)vreinterpretq_u64_p128(vmull_p64(a, b));
#else
    uint64_t low = 0, high = 0;
    for (int bit = 0; bit < 64; bit++, b <<= 1) {
        high = high << 1 | low >> 63;
        low = low << 1 ^ (a & mask_of(b >> 63));
    }
    return (word_pair){low, high};
#endif
}

static inline unreduced schoolbook(polynomial a, polynomial b) {
    unreduced c = {{0}};
#pragma GCC unroll 9
    for (int i = 0; i < WORDS; i++) {
#pragma GCC unroll 9
        for (int j = 0; j < WORDS; j++) {
            word_pair part = carryless(a.word[i], b.word[j]);
            c.word[i + j] ^= part[0];
            c.word[i + j + 1] ^= part[1];
        }
    }
    return c;
}

/* c divided by z^DEGREE */
static inline polynomial upper(unreduced c) {
    polynomial high;
    for (int i = 0; i < WORDS; i++)
        high.word[i] = c.word[WORDS - 1 + i] >> DEGREE % 64 | c.word[WORDS + i]
                                                                  << (64 - DEGREE % 64);
    return high;
}

/* With Barrett's reduction. One that is written for the polynomial needs no multiplication. */
static polynomial product(polynomial a, polynomial b) {
    unreduced c = schoolbook(a, b);
    polynomial quotient = upper(schoolbook(upper(c), (polynomial)RECIPROCAL));
    unreduced multiple = schoolbook(quotient, (polynomial)MODULUS);
    for (int i = 0; i < WORDS; i++)
        a.word[i] = c.word[i] ^ multiple.word[i];
    return a;
}

static inline element add(element a, element b) {
    for (int i = 0; i < HALVES; i++)
        a.half[i] = add_masked(a.half[i], b.half[i], ~(uint64_t)0);
    return a;
}

static inline element multiply(element a, element b) {
    element c = {{product(a.half[0], b.half[0])}};
#if HALVES == 2 /* Karatsuba, with u^2 = u + 1 */
    const uint64_t all = ~(uint64_t)0;
    c.half[1] =
        product(add_masked(a.half[0], a.half[1], all), add_masked(b.half[0], b.half[1], all));
    c.half[1] = add_masked(c.half[1], c.half[0], all);
    c.half[0] = add_masked(c.half[0], product(a.half[1], b.half[1]), all);
#endif
    return c;
}

static inline element square(element a) {
    return multiply(a, a);
}

/* a^(q - 2) in a field of q elements: the inverse, or 0 for 0. */
static inline element invert(element a) {
    element power = a;
    for (int i = 2; i < DEGREE * HALVES; i++)
        power = multiply(square(power), a);
    return square(power);
}

/* b if the bit is set, and a otherwise. */
static inline element choose(element a, element b, uint64_t bit) {
    element difference = add(a, b);
    for (int i = 0; i < HALVES; i++)
        a.half[i] = add_masked(a.half[i], difference.half[i], mask_of(bit));
    return a;
}

static inline uint64_t is_zero(element a) {
    uint64_t any = 0;
    for (int i = 0; i < HALVES * WORDS; i++)
        any |= a.half[i / WORDS].word[i % WORDS];
    return 1 ^ (any | -any) >> 63;
}

static inline element decode(const uint8_t *bytes) {
    element a;
    for (int i = 0; i < HALVES; i++)
        a.half[i] = read_polynomial(bytes + (HALVES - 1 - i) * HALF_BYTES);
    return a;
}

static inline void encode(uint8_t *bytes, element a) {
    for (int i = 0; i < LB_ELEMENT_BYTES; i++) {
        int at = i % HALF_BYTES;
        bytes[LB_ELEMENT_BYTES - 1 - i] = a.half[i / HALF_BYTES].word[at / 8] >> at % 8 * 8;
    }
}

#endif
