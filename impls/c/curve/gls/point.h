/* The group law of a GLS curve in López-Dahab coordinates. Unlike that of lopez_dahab.h it is for
 * a = u, and takes the same time for any points, infinity among them. A result may be an operand.
 */
#ifndef GLS_POINT_H
#define GLS_POINT_H

#include "../lopez_dahab.h"
#include "glv.h"

/* r = p, which is not infinity. */
void gls_to_affine(affine_point *r, const ld_point *p);

/* r = 2p */
void gls_double(ld_point *r, const ld_point *p);

/* r = p + q */
void gls_add(ld_point *r, const ld_point *p, const ld_point *q);

/* r = p + psi(q) */
void gls_add_psi(ld_point *r, const ld_point *p, const ld_point *q);

/* p = -p, if mask is true. */
void gls_negate_if(ct_mask mask, ld_point *p);

/* r = p */
static inline void gls_from_affine(ld_point *r, const affine_point *p) {
    gf_copy(r->x, p->x);
    gf_copy(r->y, p->y);
    gf_copy(r->z, GF_ONE);
}

/* r = p, if mask is true. */
static inline void gls_copy_if(ct_mask mask, ld_point *r, const ld_point *p) {
    gf_copy_if(mask, r->x, p->x);
    gf_copy_if(mask, r->y, p->y);
    gf_copy_if(mask, r->z, p->z);
}

#endif
