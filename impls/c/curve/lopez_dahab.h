/* López-Dahab projective coordinates, as in section 4 of Hankerson, López and Menezes, CHES 2000.
 * A result may be one of the operands. */
#ifndef LOPEZ_DAHAB_H
#define LOPEZ_DAHAB_H

#include "curve.h"

/* The point (X/Z, Y/Z^2), or infinity if Z = 0. */
typedef struct {
    gf x, y, z;
} ld_point;

/* r = the point at infinity. */
void ld_set_infinity(ld_point *r);

/* r = p */
void ld_from_affine(ld_point *r, const affine_point *p);

/* r[i] = p[i] for each i below count, which is from 1 to LD_MAX_BATCH. No p[i] is infinity. */
#define LD_MAX_BATCH 8
void ld_to_affine(affine_point *r, const ld_point *p, size_t count);

/* r = -p */
void ld_negate(ld_point *r, const ld_point *p);

/* r = tau(p), on a Koblitz curve. */
void ld_frobenius(ld_point *r, const ld_point *p);

/* r = 2p */
void ld_double(ld_point *r, const ld_point *p);

/* r = p + q for any p and q. The time shows whether p is infinity or ±q. */
void ld_add_mixed_var(ld_point *r, const ld_point *p, const affine_point *q);

/* The same, where q is projective too, and may be infinity. */
void ld_add_var(ld_point *r, const ld_point *p, const ld_point *q);

#endif
