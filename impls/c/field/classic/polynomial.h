/* Polynomials as arrays of words, for the methods in section 3 of Hankerson, López and Menezes,
 * CHES 2000. None of these methods is constant-time.
 *
 * The paper's words have 32 bits because its processor's had. Here they have 64 for the same
 * reason. Counts of words are known at compile time, so that the words can stay in registers. */
#ifndef POLYNOMIAL_H
#define POLYNOMIAL_H

#include "../words.h"

#define WORDS_FOR(bits) (((bits) + 63) / 64)
#define PRODUCT_WORDS WORDS_FOR(2 * GF_DEGREE - 1)

/* UNROLL, for loops as long as a product. */
#if defined(__clang__)
#define EACH_WORD _Pragma("clang loop vectorize(disable)")
#else
#define EACH_WORD _Pragma("GCC unroll 32")
#endif

/* r = c modulo f, where c has degree at most 2m - 2. */
void poly_reduce(gf r, const uint64_t c[PRODUCT_WORDS]);

/* All ones if bit k of the word is 1. "If the bit is 1 then add" is done with this mask, because a
 * branch that is mispredicted half of the time costs more than the addition. */
ALWAYS_INLINE uint64_t bit_mask(uint64_t word, int k) {
    return -(word >> k & 1);
}

/* r = a */
ALWAYS_INLINE void poly_copy(uint64_t *r, const uint64_t *a, int words) {
    EACH_WORD for (int i = 0; i < words; i++) {
        r[i] = a[i];
    }
}

/* r = r + a, if mask is all ones. */
ALWAYS_INLINE void poly_add_if(uint64_t mask, uint64_t *r, const uint64_t *a, int words) {
    EACH_WORD for (int i = 0; i < words; i++) {
        r[i] ^= a[i] & mask;
    }
}

/* r = r + a */
ALWAYS_INLINE void poly_add(uint64_t *r, const uint64_t *a, int words) {
    poly_add_if(UINT64_MAX, r, a, words);
}

/* r = r + word z^position, as far as r's words reach. */
ALWAYS_INLINE void poly_add_word(uint64_t *r, int words, uint64_t word, int position) {
    if (position / 64 < words) {
        r[position / 64] ^= word << position % 64;
    }
    if (position / 64 + 1 < words && position % 64) {
        r[position / 64 + 1] ^= word >> (64 - position % 64);
    }
}

/* r = r + word z^position (f - z^m) */
ALWAYS_INLINE void poly_add_tail(uint64_t *r, int words, uint64_t word, int position) {
    UNROLL for (int i = 0; i < GF_TAIL_COUNT; i++) {
        poly_add_word(r, words, word, position + GF_TAIL_TERMS[i]);
    }
}

/* The 64 coefficients of a from z^position up. */
ALWAYS_INLINE uint64_t poly_word_at(const uint64_t *a, int words, int position) {
    uint64_t word = position / 64 < words ? a[position / 64] >> position % 64 : 0;
    if (position / 64 + 1 < words && position % 64) {
        word |= a[position / 64 + 1] << (64 - position % 64);
    }
    return word;
}

/* a = a z^bits, for bits from 1 to 63. */
ALWAYS_INLINE void poly_shift_left(uint64_t *a, int words, int bits) {
    EACH_WORD for (int i = words - 1; i > 0; i--) {
        a[i] = a[i] << bits | a[i - 1] >> (64 - bits);
    }
    a[0] <<= bits;
}

/* a = a modulo z^bits, in the words that this leaves. */
ALWAYS_INLINE void poly_truncate(uint64_t *a, int bits) {
    a[(bits - 1) / 64] &= UINT64_MAX >> (-bits & 63);
}

#endif
