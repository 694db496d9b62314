/* The two kinds of ladder that share a half-scalar, in section 3.3 and Algorithm 6.
 *
 * With 2^t k = k1 + k2 lambda, the product is (k1/2^t) P + psi((k2/2^t) P). The bits of a half from
 * t up have whole weights, and go to a ladder that doubles. Those below t have fractional weights,
 * and go to one that halves. Each part has the half's sign, and may be infinity. */
#ifndef PARTS_H
#define PARTS_H

#include "curve/gls/glv.h"
#include "curve/gls/point.h"

/* The paper's t, which the manifest sets to balance the cores. One core halves all the way. */
#if !defined(SPLIT)
#define SPLIT GLV_BITS
#endif

/* r = ±floor(|k|/2^t) P */
void double_and_add(ld_point *r, const glv_half *k, const affine_point *p);

/* Line 1 of Algorithm 3, where P_i = P/2^i. */
typedef struct {
    gf x[SPLIT + 1];       /* x(P_i) */
    affine_point last;     /* P_(t + 1) */
    affine_point opposite; /* -P */
} halvings;

/* Fills the table from a public point. gf_half_trace_init must have been called. */
void precompute_halvings_var(halvings *table, const affine_point *p);

/* r = ±(|k| mod 2^t)/2^t P */
void halve_and_add(ld_point *r, const glv_half *k, const halvings *table);

/* r = that part of k1, plus psi of that part of k2. Both ladders read the one table. */
void halve_and_add_both(ld_point *r, const uint8_t *k, const halvings *table);

/* Writes p, which is not infinity, in affine coordinates. */
static inline void encode_product(uint8_t *out, const ld_point *p) {
    affine_point product;
    gls_to_affine(&product, p);
    affine_encode(out, &product);
}

#endif
