/* An element of a field of prime degree as plain words, lowest first. Constant-time. */
#ifndef WORDS_H
#define WORDS_H

#include "field.h"

#if !defined(GF_TAIL_EXPONENTS)
#error "This field arithmetic needs one of NIST's ten curves, and this curve is not one."
#endif

static const int GF_TAIL_TERMS[] = {GF_TAIL_EXPONENTS};
#define GF_TAIL_COUNT ((int)(sizeof GF_TAIL_TERMS / sizeof *GF_TAIL_TERMS))

/* r = the form of a with degree below m. The last word holds all the excess, and in each field that
 * times a term of f - z^m still fits in one word. */
ALWAYS_INLINE void gf_to_words(uint64_t r[GF_WORDS], const gf a) {
    UNROLL for (int i = 0; i < GF_WORDS; i++) {
        r[i] = a[i / 2][i % 2];
    }
    uint64_t excess = r[GF_WORDS - 1] >> GF_DEGREE % 64;
    r[GF_WORDS - 1] ^= excess << GF_DEGREE % 64;
    UNROLL for (int i = 0; i < GF_TAIL_COUNT; i++) {
        r[GF_TAIL_TERMS[i] / 64] ^= excess << GF_TAIL_TERMS[i] % 64;
    }
}

/* r = a */
ALWAYS_INLINE void gf_from_words(gf r, const uint64_t a[GF_WORDS]) {
    UNROLL for (int i = 0; i < GF_BLOCKS; i++) {
        r[i] = (block){a[2 * i], 2 * i + 1 < GF_WORDS ? a[2 * i + 1] : 0};
    }
}

#endif
