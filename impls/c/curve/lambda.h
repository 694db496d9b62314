/* Lambda coordinates, in which (x, y) is (x, l) with l = x + y/x, and -(x, l) = (x, l + 1).
 *
 * Oliveira et al. use them for the regular tau-NAF, as their mixed addition is the cheapest. They
 * cannot express infinity or the point with x = 0, neither of which has order n. Every function is
 * constant-time, and a result may be one of the operands. */
#ifndef LAMBDA_H
#define LAMBDA_H

#include "lopez_dahab.h"

typedef struct {
    gf x, l;
} lambda_affine;

/* The point (X/Z, L/Z). */
typedef struct {
    gf x, l, z;
} lambda_point;

/* r[i] = p[i] for each i below count, which is from 1 to LD_MAX_BATCH. */
void lambda_from_ld(lambda_affine *r, const ld_point *p, size_t count);

/* r = p, which is given as (x, y). */
void lambda_from_xy(lambda_point *r, const affine_point *p);

/* r[i] = p[i] for each i below count, which is public, small and not 0. */
void lambda_to_affine(lambda_affine *r, const lambda_point *p, size_t count);

/* r = p */
void lambda_from_affine(lambda_point *r, const lambda_affine *p);

/* r = p, as (x, y). */
void lambda_to_xy(affine_point *r, const lambda_point *p);

/* r = tau^times(p), on a Koblitz curve. `times` is public. */
void lambda_frobenius(lambda_point *r, const lambda_point *p, int times);

/* The same for an affine point. */
void lambda_frobenius_affine(lambda_affine *r, const lambda_affine *p, int times);

/* r = p + q, provided that p is not ±q. If it is, Z = 0, and X = 0 too only for p = q. */
void lambda_add(lambda_point *r, const lambda_point *p, const lambda_point *q);

/* r = p + q, provided that p is not ±q. If it is, r is no point. */
void lambda_add_mixed(lambda_point *r, const lambda_point *p, const lambda_affine *q);

/* p = -p, if mask is true. */
static inline void lambda_negate_if(ct_mask mask, lambda_affine *p) {
    gf_add_if(mask, p->l, GF_ONE);
}

/* The same for a projective point. */
static inline void lambda_negate_point_if(ct_mask mask, lambda_point *p) {
    gf_add_if(mask, p->l, p->z);
}

/* r = p, if mask is true. */
static inline void lambda_copy_if(ct_mask mask, lambda_point *r, const lambda_point *p) {
    gf_copy_if(mask, r->x, p->x);
    gf_copy_if(mask, r->l, p->l);
    gf_copy_if(mask, r->z, p->z);
}

#endif
