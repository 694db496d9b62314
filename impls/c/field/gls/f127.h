/* GF(2^254) as GF(2^127)[u]/(u^2 + u + 1), over f = z^127 + z^63 + 1: the field of the GLS curves.
 *
 * The halves of a0 + a1 u are interleaved. Block i holds word i of a0 in lane 0 and of a1 in lane
 * 1, so that one vector operation reduces both. Each half is any polynomial of 128 bits, and is
 * reduced only modulo z f = z^128 + z^64 + z. The contracts of field.h hold here too. */
#ifndef GLS_F127_H
#define GLS_F127_H

#if !defined(LB_CURVE_GLS254_OALR) && !defined(LB_CURVE_GLS254_AK) && !defined(LB_CURVE_GLS254)
#error "This field arithmetic needs a GLS curve, and this curve is not one."
#endif

#include "../clmul.h"

#define GF_BYTES 32
#define GF_BLOCKS 2

/* An initialiser, from four words in the order in which the element is written: a1, then a0. */
/* clang-format off */
#define GF_ELEMENT(a1_high, a1_low, a0_high, a0_low) {{a0_low, a1_low}, {a0_high, a1_high}}
/* clang-format on */

/* One lane of a, followed by the same lane of b. */
ALWAYS_INLINE block gf_lanes(block a, block b, int lane) {
    return (block){a[lane], b[lane]};
}

/* a0 if half is 0, and a1 if it is 1. An element of the base field is one block, low word first. */
ALWAYS_INLINE block gf_half(const block a[2], int half) {
    return gf_lanes(a[0], a[1], half);
}

/* r = a0 + a1 u */
ALWAYS_INLINE void gf_from_halves(block r[2], block a0, block a1) {
    r[0] = gf_lanes(a0, a1, 0);
    r[1] = gf_lanes(a0, a1, 1);
}

/* A product before reduction. Half i is low[i] + middle[i] z^64 + high[i] z^128. */
typedef struct {
    block low[2], middle[2], high[2];
} gf_wide;

/* r = c. With words c0 to c3, z^128 = z^64 + z moves c3 to c2 and c1, and then c2 to c1 and c0. A
 * product has at most 255 bits, so c3 z fits in a word. */
ALWAYS_INLINE void gf_reduce_wide(block r[2], const gf_wide *c) {
    block c0 = gf_half(c->low, 0);
    block c1 = gf_half(c->low, 1) ^ gf_half(c->middle, 0);
    block c2 = gf_half(c->high, 0) ^ gf_half(c->middle, 1);
    block c3 = gf_half(c->high, 1);
    c2 ^= c3;
    r[0] = c0 ^ (c2 + c2);
    r[1] = c1 ^ (c3 + c3) ^ c2 ^ c2 >> 63;
}

/* c = c + a b, by Karatsuba over u and again over z^64. Cost: 9 word products.
 *
 *   a b = (a0 b0 + a1 b1) + (a0 b0 + (a0 + a1)(b0 + b1)) u */
ALWAYS_INLINE void gf_accumulate(gf_wide *c, const block a[2], const block b[2]) {
    block a_words = a[0] ^ a[1], a_halves = gf_half(a, 0) ^ gf_half(a, 1);
    block b_words = b[0] ^ b[1], b_halves = gf_half(b, 0) ^ gf_half(b, 1);
    block a_all = a_words ^ block_straddle(a_words, a_words);
    block b_all = b_words ^ block_straddle(b_words, b_words);

    block low = clmul(a[0], b[0], 0), high = clmul(a[1], b[1], 0);
    block middle = clmul(a_words, b_words, 0);
    block lows[2] = {low ^ clmul(a[0], b[0], 1), low ^ clmul(a_halves, b_halves, 0)};
    block highs[2] = {high ^ clmul(a[1], b[1], 1), high ^ clmul(a_halves, b_halves, 1)};
    block middles[2] = {middle ^ clmul(a_words, b_words, 1), middle ^ clmul(a_all, b_all, 0)};
    UNROLL for (int i = 0; i < 2; i++) {
        c->low[i] ^= lows[i];
        c->middle[i] ^= middles[i] ^ lows[i] ^ highs[i];
        c->high[i] ^= highs[i];
    }
}

GF_INLINE void gf_mul(block r[2], const block a[2], const block b[2]) {
    gf_wide product = {0};
    gf_accumulate(&product, a, b);
    gf_reduce_wide(r, &product);
}

/* r = a b + c d, with one reduction. */
#define GF_HAS_MUL_SUM
GF_INLINE void gf_mul_sum(block r[2], const block a[2], const block b[2], const block c[2],
                          const block d[2]) {
    gf_wide sum = {0};
    gf_accumulate(&sum, a, b);
    gf_accumulate(&sum, c, d);
    gf_reduce_wide(r, &sum);
}

/* r = a s, for s in the base field. Cost: 6 word products. */
GF_INLINE void gf_mul_base(block r[2], const block a[2], block s) {
    block s_low = gf_lanes(s, s, 0), s_high = gf_lanes(s, s, 1);
    gf_wide c;
    UNROLL for (int i = 0; i < 2; i++) {
        c.low[i] = clmul(a[0], s_low, i);
        c.high[i] = clmul(a[1], s_high, i);
        c.middle[i] = clmul(a[0] ^ a[1], s_low ^ s_high, i) ^ c.low[i] ^ c.high[i];
    }
    gf_reduce_wide(r, &c);
}

/* r = a s, for a polynomial s of one word. Cost: 4 word products. */
GF_INLINE void gf_mul_word(block r[2], const block a[2], uint64_t s) {
    gf_wide c = {0};
    UNROLL for (int i = 0; i < 2; i++) {
        c.low[i] = clmul(a[0], (block){s, s}, i);
        c.middle[i] = clmul(a[1], (block){s, s}, i);
    }
    gf_reduce_wide(r, &c);
}

/* a^2 = (a0^2 + a1^2) + a1^2 u. A square has no odd bit, so c2 z fits in a word as well. */
GF_INLINE void gf_sqr(block r[2], const block a[2]) {
    block low[2], high[2];
    low[1] = clmul_square(a[0], 1);
    low[0] = clmul_square(a[0], 0) ^ low[1];
    high[1] = clmul_square(a[1], 1);
    high[0] = clmul_square(a[1], 0) ^ high[1];
    block c3 = gf_half(high, 1), c2 = gf_half(high, 0) ^ c3;
    r[0] = gf_half(low, 0) ^ (c2 + c2);
    r[1] = gf_half(low, 1) ^ (c3 + c3) ^ c2;
}

static inline void gf_sqr_times(block r[2], const block a[2], int times) {
    block power[2] = {a[0], a[1]};
    for (int i = 0; i < times; i++) {
        gf_sqr(power, power);
    }
    r[0] = power[0];
    r[1] = power[1];
}

/* r = a u = a1 + (a0 + a1) u */
static inline void gf_mul_u(block r[2], const block a[2]) {
    block a0 = gf_half(a, 0), a1 = gf_half(a, 1);
    gf_from_halves(r, a1, a0 ^ a1);
}

/* r = a^(2^127) = (a0 + a1) + a1 u */
static inline void gf_conjugate(block r[2], const block a[2]) {
    UNROLL for (int i = 0; i < 2; i++) {
        r[i] = a[i] ^ block_straddle(a[i], (block){0, 0});
    }
}

#endif
