/* Since lambda^2 = -1, the pair (k1, k2) is a Gaussian integer, and the pairs that stand for 0 are
 * the multiples of one pi = a + b i, of norm n. The split is the remainder of k on division by pi:
 *
 *   q1 + q2 i = round(k/pi) = round(k a/n) - round(k b/n) i,    k1 + k2 i = k - (q1 + q2 i) pi.
 *
 * Both halves are then at most (|a| + |b|)/2, and |a| + |b| = 2^127 - 1. That leaves no slack under
 * 2^126, so the rounding is exact: a quotient lies at least 1/2n > 2^-254 from a tie, and
 * reciprocals of 640 fractional bits put it off by less than 2^(253 + 128 - 641). */
#include "glv.h"

#define SCALAR_LIMBS 8
#define FRACTION_BITS 640
#define RECIPROCAL_LIMBS 17

/* r = r + a b, where r has `limbs` limbs and what lies above them is dropped. Only r[0] to
 * r[b_limbs - 1] may be other than 0 before. */
ALWAYS_INLINE void multiply_add(uint32_t *r, int limbs, const uint32_t *a, int a_limbs,
                                const uint32_t *b, int b_limbs) {
    for (int i = 0; i < a_limbs; i++) {
        uint64_t carry = 0;
        UNROLL for (int j = 0; j < b_limbs; j++) {
            if (i + j < limbs) {
                carry += (uint64_t)a[i] * b[j] + r[i + j];
                r[i + j] = (uint32_t)carry;
                carry >>= 32;
            }
        }
        if (i + b_limbs < limbs) {
            r[i + b_limbs] = (uint32_t)carry;
        }
    }
}

/* r = the 128 bits of a that start at a public position. */
static void extract(uint32_t r[GLV_LIMBS], const uint32_t *a, int position) {
    a += position / 32;
    for (int i = 0; i < GLV_LIMBS; i++) {
        r[i] = (uint32_t)(((uint64_t)a[i + 1] << 32 | a[i]) >> position % 32);
    }
}

/* r = (r XOR flip) + carry, modulo 2^128. */
static void flip_and_add(uint32_t r[GLV_LIMBS], uint32_t flip, uint64_t carry) {
    for (int i = 0; i < GLV_LIMBS; i++) {
        carry += r[i] ^ flip;
        r[i] = (uint32_t)carry;
        carry >>= 32;
    }
}

static void negate_if(ct_mask mask, uint32_t r[GLV_LIMBS]) {
    flip_and_add(r, (uint32_t)mask, mask & 1);
}

/* q = round(2^shift k reciprocal/2^FRACTION_BITS), modulo 2^128. */
static void quotient(uint32_t q[GLV_LIMBS], const uint32_t k[SCALAR_LIMBS], int shift,
                     const uint32_t reciprocal[RECIPROCAL_LIMBS]) {
    uint32_t product[SCALAR_LIMBS + RECIPROCAL_LIMBS] = {0};
    multiply_add(product, SCALAR_LIMBS + RECIPROCAL_LIMBS, reciprocal, RECIPROCAL_LIMBS, k,
                 SCALAR_LIMBS);
    int half = FRACTION_BITS - shift - 1;
    extract(q, product, half + 1);
    flip_and_add(q, 0, product[half / 32] >> half % 32 & 1);
}

/* r = r + a b, modulo 2^128. In two's complement that is right for either sign. */
static void add_product(uint32_t *r, const uint32_t *a, const uint32_t *b) {
    multiply_add(r, GLV_LIMBS, a, GLV_LIMBS, b, GLV_LIMBS);
}

void glv_decompose(glv_half halves[2], const uint8_t *k, int shift) {
    static const uint32_t a[] = CURVE_GLV_A, a_over_n[RECIPROCAL_LIMBS] = CURVE_GLV_A_OVER_N;
    static const uint32_t b[] = CURVE_GLV_B, b_over_n[RECIPROCAL_LIMBS] = CURVE_GLV_B_OVER_N;

    /* 2^128 k, from which any shift of k can be extracted. */
    uint32_t raised[GLV_LIMBS + SCALAR_LIMBS] = {0}, *scalar = raised + GLV_LIMBS;
    for (int i = 0; i < SCALAR_LIMBS; i++) {
        const uint8_t *bytes = k + 4 * (SCALAR_LIMBS - 1 - i);
        scalar[i] = (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
    }

    uint32_t q1[GLV_LIMBS], q2[GLV_LIMBS];
    quotient(q1, scalar, shift, a_over_n);
    quotient(q2, scalar, shift, b_over_n);

    /* The remainder is small, so the high limbs cancel and need not be computed. With the signs of
     * both quotients turned, k1 = k + q1 a - q2 b and k2 = q1 b + q2 a. */
    uint32_t *k1 = halves[0].magnitude, *k2 = halves[1].magnitude;
    extract(k1, raised, 128 - shift);
    extract(k2, raised, 0);
    negate_if(~(ct_mask)0, q1);
    add_product(k1, q1, a);
    add_product(k2, q1, b);
    add_product(k2, q2, a);
    negate_if(~(ct_mask)0, q2);
    add_product(k1, q2, b);

    for (int i = 0; i < 2; i++) {
        halves[i].negative = ct_is_odd(halves[i].magnitude[GLV_LIMBS - 1] >> 31);
        negate_if(halves[i].negative, halves[i].magnitude);
    }
}
