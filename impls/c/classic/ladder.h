/* The two parts of Montgomery's method that depend on the coordinates. */
#ifndef CLASSIC_LADDER_H
#define CLASSIC_LADDER_H

#include "point.h"

#include "curve/ladder.h"

/* (R0, R1) = (2 R0, R0 + R1), where x belongs to R1 - R0. */
void montgomery_step_var(x_point *r0, x_point *r1, const gf x);

/* q = R0, given R1 = R0 + P. R0 is not infinity, and q is not p. */
void montgomery_recover_var(affine_point *q, const x_point *r0, const x_point *r1,
                            const affine_point *p);

#endif
