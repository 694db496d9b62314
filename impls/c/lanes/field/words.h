/* Polynomials over F2 of GF_WORDS words, one for each word of a vector. */
#ifndef LANES_WORDS_H
#define LANES_WORDS_H

#include "vec.h"

/* w[i] holds word i of them all, so a shift or an XOR serves each without moving words about. */
typedef struct {
    vec w[GF_WORDS];
} gf;

/* 128-bit values for the first and for the second word of each pair. */
typedef struct {
    vec first, second;
} column;

/* An unreduced product: the sum of c[i] z^(64 i). */
#define GF_COLUMNS (2 * GF_WORDS - 1)
typedef struct {
    column c[GF_COLUMNS];
} gf_wide;

INLINE column column_add(column a, column b) {
    return (column){a.first ^ b.first, a.second ^ b.second};
}

INLINE column column_product(vec a, vec b) {
    return (column){vec_clmul(a, 0, b, 0), vec_clmul(a, 1, b, 1)};
}

INLINE vec column_low(column a) {
    return vec_firsts(a.first, a.second);
}

INLINE vec column_high(column a) {
    return vec_seconds(a.first, a.second);
}

#if defined(VEC_HAS_GFNI)
/* The matrix that squares the low nibble of a byte. */
#define SQUARE_NIBBLE UINT64_C(0x0100020004000800)

/* The two words of the square of a. This leaves the multiplier free for products. */
INLINE void word_square(vec square[2], vec a) {
    square[1] = vec_map_bytes(vec_nibbles(a, 32), SQUARE_NIBBLE);
    square[0] = vec_map_bytes(vec_nibbles(a, 0), SQUARE_NIBBLE);
}
#else
/* The two words of the square of a. Half a word squares to a whole one, so a word that holds a half
 * from each word of a pair squares to a finished pair. */
INLINE void word_square(vec square[2], vec a) {
    vec halves = vec_quarters(a, 0, 2, 1, 3);
    square[1] = vec_clmul(halves, 1, halves, 1);
    square[0] = vec_clmul(halves, 0, halves, 0);
}
#endif

/* Word i of a product. */
INLINE vec wide_word(const gf_wide *a, int i) {
    vec low = i < GF_COLUMNS ? column_low(a->c[i]) : (vec){0};
    return i > 0 ? low ^ column_high(a->c[i - 1]) : low;
}

#endif
