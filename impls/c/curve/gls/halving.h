/* Point halving on a GLS curve. It looks up half-traces by the point, which is public, so
 * gf_half_trace_init must have been called. */
#ifndef HALVING_H
#define HALVING_H

#include "glv.h"

/* x[i] = x(P/2^i) for each i below count >= 1, and last = P/2^count. P has order n. */
void halve_repeatedly_var(gf *x, affine_point *last, const affine_point *p, int count);

#endif
