/* López and Dahab's x-only coordinates, for Montgomery ladders. Formula numbers are those of
 * Oliveira, Aranha, López and Rodríguez-Henríquez, SAC 2014. Every function is constant-time. */
#ifndef LADDER_H
#define LADDER_H

#include "lopez_dahab.h"

/* A point up to sign: x = X/Z, or infinity if Z = 0. */
typedef struct {
    gf x, z;
} x_point;

/* (R0, R1) = (2 R0, R0 + R1), where x belongs to R1 - R0. Either may be infinity. */
void ladder_step(x_point *r0, x_point *r1, const gf x);

/* q = R0, given R1 = R0 + P. R0 is not infinity, and q is not p. */
void ladder_recover(affine_point *q, const x_point *r0, const x_point *r1, const affine_point *p);

/* The same with no inversion. Here R0 may be infinity, but R1 may not. */
void ladder_recover_projective(ld_point *q, const x_point *r0, const x_point *r1,
                               const affine_point *p);

/* Exchanges R0 and R1, if mask is true. */
static inline void ladder_swap_if(ct_mask mask, x_point *r0, x_point *r1) {
    gf_swap_if(mask, r0->x, r1->x);
    gf_swap_if(mask, r0->z, r1->z);
}

#endif
