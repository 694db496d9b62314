/* The curve being built, y^2 + xy = x^3 + a x^2 + b, and its points in affine coordinates. */
#ifndef CURVE_H
#define CURVE_H

#include "field/field.h"

#if defined(LB_CURVE_K283)
#include "k283.h"
#else
#error "The catalogue's curve arithmetic covers K-283 only."
#endif

/* Never the point at infinity. */
typedef struct {
    gf x, y;
} affine_point;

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
