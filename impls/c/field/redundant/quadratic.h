/* F(4^m) = F(2^m)[u]/(u^2 + u + 1), by redundant trinomials. Section numbers in this folder are
 * those of Oliveira, López, Cervantes-Vázquez and Rodríguez-Henríquez, "Koblitz curves over
 * quadratic fields", J. Cryptology.
 *
 * No trinomial of degree m is irreducible, but the modulus f divides a trinomial g of degree 192.
 * So we compute modulo g, and only gf_encode and gf_is_zero reduce modulo f (section 4.1).
 *
 * Block i of a0 + a1 u holds word i of a0 in lane 0 and of a1 in lane 1 (section 5.1). One shift or
 * XOR then serves both halves. Any three blocks are an element. */
#ifndef REDUNDANT_QUADRATIC_H
#define REDUNDANT_QUADRATIC_H

#if !defined(GF_BASE_DEGREE)
#error "This field arithmetic needs a Koblitz curve over F4, and this curve is not one."
#endif

#include "../clmul.h"

#define GF_BLOCKS 3
#define GF_BYTES (2 * ((GF_BASE_DEGREE + 7) / 8))

/* The low and the high word of w (z^A + z^B), in each lane. The right shift is split so that it is
 * defined for B = 0. */
ALWAYS_INLINE block gf_fold_low(block w) {
    return w << GF_TRINOMIAL_A ^ w << GF_TRINOMIAL_B;
}

ALWAYS_INLINE block gf_fold_high(block w) {
    return w >> (64 - GF_TRINOMIAL_A) ^ w >> 1 >> (63 - GF_TRINOMIAL_B);
}

/* r = c modulo g, from six words to three (section 5.3). z^192 = z^A + z^B, so word 3 + i falls on
 * words i and i + 1. What word 5 spills into word 3 is too short to spill again. */
ALWAYS_INLINE void gf_reduce(block r[3], const block c[6]) {
    r[0] = c[0] ^ gf_fold_low(c[3] ^ gf_fold_high(c[5]));
    r[1] = c[1] ^ gf_fold_low(c[4]) ^ gf_fold_high(c[3]);
    r[2] = c[2] ^ gf_fold_low(c[5]) ^ gf_fold_high(c[4]);
}

/* One block of an operand, with the sum of its two lanes in each lane. */
typedef struct {
    block word, sum;
} gf_factor;

/* The product of two blocks. */
typedef struct {
    block low, high;
} gf_term;

ALWAYS_INLINE gf_factor gf_factor_of(block a) {
    return (gf_factor){a, a ^ block_straddle(a, a)};
}

ALWAYS_INLINE gf_factor gf_factor_add(gf_factor a, gf_factor b) {
    return (gf_factor){a.word ^ b.word, a.sum ^ b.sum};
}

/* (a0 + a1 u)(b0 + b1 u) = (a0 b0 + a1 b1) + (a0 b0 + (a0 + a1)(b0 + b1)) u */
ALWAYS_INLINE gf_term gf_factor_mul(gf_factor a, gf_factor b) {
    block a0b0 = clmul(a.word, b.word, 0);
    block c0 = a0b0 ^ clmul(a.word, b.word, 1), c1 = a0b0 ^ clmul(a.sum, b.sum, 0);
    return (gf_term){{c0[0], c1[0]}, {c0[1], c1[1]}};
}

/* Karatsuba over three words (section 5.2). With y = z^64 and Vij = (si + sj)(ti + tj),
 *
 *   s t = (V0 + V1 y + V2 y^2)(1 + y + y^2) + V01 y + V02 y^2 + V12 y^3.
 *
 * Cost: 18 word products. */
GF_INLINE void gf_mul(block r[3], const block a[3], const block b[3]) {
    gf_factor s0 = gf_factor_of(a[0]), s1 = gf_factor_of(a[1]), s2 = gf_factor_of(a[2]);
    gf_factor t0 = gf_factor_of(b[0]), t1 = gf_factor_of(b[1]), t2 = gf_factor_of(b[2]);

    gf_term v2 = gf_factor_mul(s2, t2), v1 = gf_factor_mul(s1, t1), v0 = gf_factor_mul(s0, t0);
    block d0 = v0.low, d1 = v0.high ^ v1.low, d2 = v1.high ^ v2.low, d3 = v2.high;

    gf_term v12 = gf_factor_mul(gf_factor_add(s1, s2), gf_factor_add(t1, t2));
    gf_term v02 = gf_factor_mul(gf_factor_add(s0, s2), gf_factor_add(t0, t2));
    gf_term v01 = gf_factor_mul(gf_factor_add(s0, s1), gf_factor_add(t0, t1));

    block c[6];
    c[0] = d0;
    c[1] = (d0 ^ d1) ^ v01.low;
    c[2] = (d0 ^ d1) ^ d2 ^ v01.high ^ v02.low;
    c[3] = (d2 ^ d3) ^ d1 ^ v02.high ^ v12.low;
    c[4] = (d2 ^ d3) ^ v12.high;
    c[5] = d3;
    gf_reduce(r, c);
}

/* a^2 = (a0 + a1)^2 + a1^2 u (section 5.4). Half a word squares to a whole one, so the square of a
 * word that holds 32 bits of a0 + a1 and 32 of a1 is a finished block. Cost: 6 word squares. */
GF_INLINE void gf_sqr(block r[3], const block a[3]) {
    typedef uint32_t halves __attribute__((vector_size(16)));
    block c[6];
    UNROLL for (int i = 2; i >= 0; i--) { /* The reduction waits longest for the top. */
        halves h = (halves)a[i];
        block pairs = (block)(halves){h[0], h[2], h[1], h[3]};
        pairs ^= pairs >> 32;
        c[2 * i + 1] = clmul_square(pairs, 1);
        c[2 * i] = clmul_square(pairs, 0);
    }
    gf_reduce(r, c);
}

static inline void gf_sqr_times(block r[3], const block a[3], int times) {
    block power[3] = {a[0], a[1], a[2]}; /* A local stays in registers. */
    for (int i = 0; i < times; i++) {
        gf_sqr(power, power);
    }
    UNROLL for (int i = 0; i < 3; i++) {
        r[i] = power[i];
    }
}

/* r = a u = a1 + (a0 + a1) u */
static inline void gf_mul_u(block r[3], const block a[3]) {
    UNROLL for (int i = 0; i < 3; i++) {
        r[i] = block_straddle(a[i], a[i]) ^ (a[i] & (block){0, UINT64_MAX});
    }
}

/* r = a^(2^m) = (a0 + a1) + a1 u */
static inline void gf_conjugate(block r[3], const block a[3]) {
    UNROLL for (int i = 0; i < 3; i++) {
        r[i] = a[i] ^ block_straddle(a[i], (block){0, 0});
    }
}

#endif
