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

/* c = a b, for three words in one lane, as five overlapping 128-bit terms (section 5.2). */
ALWAYS_INLINE void gf_karatsuba(block c[5], const block a[3], const block b[3], int lane) {
    block v0 = clmul(a[0], b[0], lane), v1 = clmul(a[1], b[1], lane), v2 = clmul(a[2], b[2], lane);
    c[0] = v0;
    c[1] = clmul(a[0] ^ a[1], b[0] ^ b[1], lane) ^ (v0 ^ v1);
    c[2] = clmul(a[0] ^ a[2], b[0] ^ b[2], lane) ^ (v0 ^ v1) ^ v2;
    c[3] = clmul(a[1] ^ a[2], b[1] ^ b[2], lane) ^ (v1 ^ v2);
    c[4] = v2;
}

/* a b = (a0 b0 + a1 b1) + (a0 b0 + (a0 + a1)(b0 + b1)) u. Cost: 18 word products. */
static inline void gf_mul(block r[3], const block a[3], const block b[3]) {
    block a_sum[3], b_sum[3];
    UNROLL for (int i = 0; i < 3; i++) {
        a_sum[i] = a[i] ^ block_straddle(a[i], a[i]);
        b_sum[i] = b[i] ^ block_straddle(b[i], b[i]);
    }

    block a0b0[5], a1b1[5], sums[5];
    gf_karatsuba(a0b0, a, b, 0);
    gf_karatsuba(a1b1, a, b, 1);
    gf_karatsuba(sums, a_sum, b_sum, 0);

    block c[6] = {{0, 0}};
    UNROLL for (int i = 0; i < 5; i++) {
        block c0 = a0b0[i] ^ a1b1[i], c1 = a0b0[i] ^ sums[i];
        c[i] ^= (block){c0[0], c1[0]};
        c[i + 1] = (block){c0[1], c1[1]};
    }
    gf_reduce(r, c);
}

/* a^2 = (a0 + a1)^2 + a1^2 u (section 5.4). Half a word squares to a whole one, so the square of a
 * word that holds 32 bits of a0 + a1 and 32 of a1 is a finished block. Cost: 6 word squares. */
static inline void gf_sqr(block r[3], const block a[3]) {
    typedef uint32_t halves __attribute__((vector_size(16)));
    block c[6];
    UNROLL for (int i = 0; i < 3; i++) {
        halves h = (halves)a[i];
        block pairs = (block)(halves){h[0], h[2], h[1], h[3]};
        pairs ^= pairs >> 32;
        c[2 * i] = clmul_square(pairs, 0);
        c[2 * i + 1] = clmul_square(pairs, 1);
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
