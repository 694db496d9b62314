/* The endomorphism psi of a GLS curve, and the split of a scalar that goes with it (Gallant,
 * Lambert and Vanstone). On points of order n, psi multiplies by lambda, and lambda^2 = -1. Every
 * function is constant-time. */
#ifndef GLV_H
#define GLV_H

#include "../curve.h"

#if !defined(CURVE_GLV_A)
#error "This method needs a GLS curve, and this curve is not one."
#endif

#define GLV_BITS 126
#define GLV_LIMBS 4

/* An integer whose magnitude is below 2^GLV_BITS, in limbs from the lowest. 0 is not negative. */
typedef struct {
    uint32_t magnitude[GLV_LIMBS];
    ct_mask negative;
} glv_half;

/* Finds k1 = halves[0] and k2 = halves[1] with k1 + k2 lambda = 2^shift k modulo n. Here k is an
 * encoded scalar below 2^253, and `shift` is public and from 0 to 128. Either half may be 0. */
void glv_decompose(glv_half halves[2], const uint8_t *k, int shift);

/* Whether bit i of the magnitude is set. i is public. */
static inline ct_mask glv_bit(const glv_half *half, int i) {
    return ct_is_odd(half->magnitude[i / 32] >> i % 32);
}

/* r = psi(p) = (x', y' + c x'), where ' is conjugation. r may be p. */
static inline void glv_psi(affine_point *r, const affine_point *p) {
    gf cx;
    gf_conjugate(r->x, p->x);
    gf_conjugate(r->y, p->y);
    curve_mul_psi_c(cx, r->x);
    gf_add(r->y, r->y, cx);
}

#endif
