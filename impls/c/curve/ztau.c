#include "ztau.h"

/* A scalar, and at least 6 bits more. */
#define SCALAR_LIMBS ((CURVE_ORDER_BITS + 6 + 31) / 32)
#define WIDE_LIMBS (SCALAR_LIMBS + ZTAU_LIMBS)

/* r = r + a b modulo 2^(32 limbs). In two's complement that is right for either sign. */
static void multiply_add(uint32_t *r, const uint32_t *a, const uint32_t *b, int limbs) {
    for (int i = 0; i < limbs; i++) {
        uint64_t carry = 0;
        for (int j = 0; i + j < limbs; j++) {
            carry += (uint64_t)a[i] * b[j] + r[i + j];
            r[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
    }
}

/* q = k g/2^(32 SCALAR_LIMBS), rounded to the nearest integer. */
static void scale(uint32_t q[ZTAU_LIMBS], const uint32_t k[WIDE_LIMBS],
                  const uint32_t g[ZTAU_LIMBS]) {
    uint32_t wide[WIDE_LIMBS], product[WIDE_LIMBS] = {[SCALAR_LIMBS - 1] = UINT32_C(1) << 31};
    for (int i = 0; i < WIDE_LIMBS; i++) {
        wide[i] = i < ZTAU_LIMBS ? g[i] : (uint32_t)ztau_is_negative(g);
    }
    multiply_add(product, k, wide, WIDE_LIMBS);
    for (int i = 0; i < ZTAU_LIMBS; i++) {
        q[i] = product[SCALAR_LIMBS + i];
    }
}

/* r = k + q delta, where q is -k/delta with each coordinate rounded. This is Algorithm 19 of
 * Hankerson et al., with a stored reciprocal for steps 1 and 2.1, and without the branches of steps
 * 3 to 5, which would shorten the longest expansion by less than one digit. The reciprocal is off
 * by at most 1/2, and so a coordinate of q by at most 1/2 + 2^-7. */
void ztau_partmod(ztau *r, const uint8_t *k) {
    static const ztau reciprocal = CURVE_RECIPROCAL;
    static const ztau delta = CURVE_DELTA, tau_delta = CURVE_TAU_DELTA;

    uint32_t scalar[WIDE_LIMBS] = {0};
    for (int i = 0; i < LB_SCALAR_BYTES; i++) {
        scalar[i / 4] |= (uint32_t)k[LB_SCALAR_BYTES - 1 - i] << 8 * (i % 4);
    }

    ztau q;
    scale(q.r0, scalar, reciprocal.r0);
    scale(q.r1, scalar, reciprocal.r1);

    /* The result is small, so the high limbs cancel and need not be computed. */
    for (int i = 0; i < ZTAU_LIMBS; i++) {
        r->r0[i] = scalar[i];
        r->r1[i] = 0;
    }
    multiply_add(r->r0, q.r0, delta.r0, ZTAU_LIMBS);
    multiply_add(r->r1, q.r0, delta.r1, ZTAU_LIMBS);
    multiply_add(r->r0, q.r1, tau_delta.r0, ZTAU_LIMBS);
    multiply_add(r->r1, q.r1, tau_delta.r1, ZTAU_LIMBS);
}

static void add_small(uint32_t r[ZTAU_LIMBS], int64_t carry) {
    UNROLL for (int i = 0; i < ZTAU_LIMBS; i++) {
        carry += r[i];
        r[i] = (uint32_t)carry;
        carry >>= 32;
    }
}

void ztau_add_small(ztau *r, int32_t a0, int32_t a1) {
    add_small(r->r0, a0);
    add_small(r->r1, a1);
}

/* tau (mu - tau) = q, so 1/tau^power = (a + b tau)/q^power with a + b tau = (mu - tau)^power. One
 * pass over the limbs then does the work of `power` times (r0, r1) <- (r1 + mu r0/q, -r0/q). */
void ztau_divide(ztau *r, int power) {
    int64_t a = 1, b = 0;
    for (int i = 0; i < power; i++) {
        int64_t previous = a;
        a = ZTAU_MU * a + ZTAU_NORM * b;
        b = -previous;
    }

    const int shift = ZTAU_BITS * power;
    int64_t sum0 = 0, sum1 = 0;
    UNROLL for (int i = 0; i < ZTAU_LIMBS; i++) {
        uint32_t below0 = (uint32_t)sum0, below1 = (uint32_t)sum1;
        sum0 = (sum0 >> 32) + a * r->r0[i] - ZTAU_NORM * b * r->r1[i];
        sum1 = (sum1 >> 32) + b * r->r0[i] + (a + ZTAU_MU * b) * r->r1[i];
        if (i > 0) {
            r->r0[i - 1] = below0 >> shift | (uint32_t)sum0 << (32 - shift);
            r->r1[i - 1] = below1 >> shift | (uint32_t)sum1 << (32 - shift);
        }
    }
    r->r0[ZTAU_LIMBS - 1] = (uint32_t)((int32_t)sum0 >> shift);
    r->r1[ZTAU_LIMBS - 1] = (uint32_t)((int32_t)sum1 >> shift);
}

ct_mask ztau_is_zero(const ztau *r) {
    uint32_t any = 0;
    for (int i = 0; i < ZTAU_LIMBS; i++) {
        any |= r->r0[i] | r->r1[i];
    }
    return ct_is_zero(any);
}
