/* The curve being built, y^2 + xy = x^3 + a x^2 + b, and its points in affine coordinates. */
#ifndef CURVE_H
#define CURVE_H

#include "field/field.h"

/* A curve's header gives CURVE_ORDER_BITS, the generator as CURVE_GX and CURVE_GY, and
 * CURVE_B_IS_ONE. It gives CURVE_A where a is 0 or 1, and CURVE_MU where the curve has a map tau
 * with tau^2 = mu tau - 2. Where b is not 1, it gives CURVE_B and CURVE_SQRT_B, or a
 * curve_mul_sqrt_b of its own. */
#if defined(LB_CURVE_K163)
#include "parameters/k163.h"
#elif defined(LB_CURVE_K233)
#include "parameters/k233.h"
#elif defined(LB_CURVE_K283)
#include "parameters/k283.h"
#elif defined(LB_CURVE_K409)
#include "parameters/k409.h"
#elif defined(LB_CURVE_K571)
#include "parameters/k571.h"
#elif defined(LB_CURVE_B163)
#include "parameters/b163.h"
#elif defined(LB_CURVE_B233)
#include "parameters/b233.h"
#elif defined(LB_CURVE_B283)
#include "parameters/b283.h"
#elif defined(LB_CURVE_B409)
#include "parameters/b409.h"
#elif defined(LB_CURVE_B571)
#include "parameters/b571.h"
#elif defined(LB_CURVE_GLS254_OALR)
#include "parameters/gls254_oalr.h"
#elif defined(LB_CURVE_GLS254_AK)
#include "parameters/gls254_ak.h"
#elif defined(LB_CURVE_K4_149)
#include "parameters/k4_149.h"
#elif defined(LB_CURVE_K4_163)
#include "parameters/k4_163.h"
#else
#error "The catalogue has no curve arithmetic in C for this curve."
#endif

/* Never the point at infinity. */
typedef struct {
    gf x, y;
} affine_point;

static const affine_point CURVE_GENERATOR = {CURVE_GX, CURVE_GY};

#if CURVE_B_IS_ONE || defined(CURVE_B)
/* r = b a */
static inline void curve_mul_b(gf r, const gf a) {
#if CURVE_B_IS_ONE
    gf_copy(r, a);
#else
    static const gf b = CURVE_B;
    gf_mul(r, a, b);
#endif
}
#endif

#if defined(CURVE_SQRT_B)
/* r = sqrt(b) a */
static inline void curve_mul_sqrt_b(gf r, const gf a) {
    static const gf root = CURVE_SQRT_B;
    gf_mul(r, a, root);
}
#endif

/* r = the point whose x and y follow each other in bytes. It is not validated. */
static inline void affine_decode(affine_point *r, const uint8_t *bytes) {
    gf_decode(r->x, bytes);
    gf_decode(r->y, bytes + GF_BYTES);
}

/* Writes x and then y. */
static inline void affine_encode(uint8_t *bytes, const affine_point *p) {
    gf_encode(bytes, p->x);
    gf_encode(bytes + GF_BYTES, p->y);
}

/* r = -p = (x, x + y) */
static inline void affine_negate(affine_point *r, const affine_point *p) {
    gf_copy(r->x, p->x);
    gf_add(r->y, p->x, p->y);
}

#endif
