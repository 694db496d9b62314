/* The binary field of the curve being built, in a polynomial basis.
 *
 * A manifest chooses the method of each function by the source that it links. Every method outside
 * classic/ is constant-time. A result may be one of the operands. Costs elsewhere count
 * multiplications (M), squarings (S) and inversions (I). */
#ifndef FIELD_H
#define FIELD_H

#include <stddef.h>
#include <stdint.h>

#include "clmul.h"
#include "ct.h"

/* The header of a field of prime degree gives GF_DEGREE, GF_TAIL_EXPONENTS and gf_reduce, for the
 * sources in this folder. That of a quadratic field gives GF_BYTES and GF_BLOCKS, and has sources
 * of its own.
 */
#if defined(LB_CURVE_K163) || defined(LB_CURVE_B163)
#include "f163.h"
#elif defined(LB_CURVE_K233) || defined(LB_CURVE_B233)
#include "f233.h"
#elif defined(LB_CURVE_K283) || defined(LB_CURVE_B283)
#include "f283.h"
#elif defined(LB_CURVE_K409) || defined(LB_CURVE_B409)
#include "f409.h"
#elif defined(LB_CURVE_K571) || defined(LB_CURVE_B571)
#include "f571.h"
#elif defined(LB_CURVE_GLS254_OALR) || defined(LB_CURVE_GLS254_AK) || defined(LB_CURVE_GLS254)
#include "gls/f127.h"
#elif defined(LB_CURVE_K4_149)
#include "redundant/f149.h"
#elif defined(LB_CURVE_K4_163)
#include "redundant/f163.h"
#else
#error "The catalogue has no field arithmetic in C for this curve."
#endif

#if !defined(GF_BLOCKS)
#define GF_BYTES ((GF_DEGREE + 7) / 8)
#define GF_WORDS ((GF_DEGREE + 63) / 64)
#define GF_BLOCKS ((GF_WORDS + 1) / 2)
#endif

/* Any polynomial of GF_WORDS words, lowest first, standing for its residue modulo f. So an element
 * has many forms, and only gf_encode and gf_is_zero pay for the least. A spare last word is 0. */
typedef block gf[GF_BLOCKS];

static const gf GF_ZERO = {{0, 0}}, GF_ONE = {{1, 0}};

/* r = the element in GF_BYTES big-endian bytes. */
void gf_decode(gf r, const uint8_t *bytes);

/* Writes a, fully reduced, as GF_BYTES big-endian bytes. */
void gf_encode(uint8_t *bytes, const gf a);

/* Whether a = 0. */
ct_mask gf_is_zero(const gf a);

/* r = a b */
void gf_mul(gf r, const gf a, const gf b);

/* r = a^2 */
void gf_sqr(gf r, const gf a);

/* r = a^(2^times), for a public `times` >= 0. */
void gf_sqr_times(gf r, const gf a, int times);

/* r = 1/a, or 0 if a = 0. */
void gf_inv(gf r, const gf a);

/* r[i] = 1/a[i] for each i below count >= 1. No a[i] is 0, and here r and a may not overlap. */
void gf_inv_batch(gf *r, gf *a, size_t count);

/* r = a */
static inline void gf_copy(gf r, const gf a) {
    UNROLL for (int i = 0; i < GF_BLOCKS; i++) {
        r[i] = a[i];
    }
}

/* r = a + b */
static inline void gf_add(gf r, const gf a, const gf b) {
    UNROLL for (int i = 0; i < GF_BLOCKS; i++) {
        r[i] = a[i] ^ b[i];
    }
}

#if !defined(GF_HAS_MUL_SUM)
/* r = a b + c d */
ALWAYS_INLINE void gf_mul_sum(gf r, const gf a, const gf b, const gf c, const gf d) {
    gf first;
    gf_mul(first, a, b);
    gf_mul(r, c, d);
    gf_add(r, r, first);
}
#endif

/* r = r + a, if mask is true. */
static inline void gf_add_if(ct_mask mask, gf r, const gf a) {
    UNROLL for (int i = 0; i < GF_BLOCKS; i++) {
        r[i] ^= a[i] & mask;
    }
}

/* r = a, if mask is true. */
static inline void gf_copy_if(ct_mask mask, gf r, const gf a) {
    gf difference;
    gf_add(difference, r, a);
    gf_add_if(mask, r, difference);
}

/* Exchanges a and b, if mask is true. */
static inline void gf_swap_if(ct_mask mask, gf a, gf b) {
    gf difference;
    gf_add(difference, a, b);
    gf_add_if(mask, a, difference);
    gf_add_if(mask, b, difference);
}

#endif
