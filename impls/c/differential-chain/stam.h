/* Stam's x-only arithmetic on the curve (4), where x is a1^2 times that of the curve being built.
 * Numbers in this folder are those of Azarderakhsh and Karabina, "A new double point multiplication
 * method and its implementation on binary elliptic curves with endomorphisms". Every function here
 * is constant-time. */
#ifndef STAM_H
#define STAM_H

#if !defined(LB_CURVE_GLS254_AK)
#error "This chain needs gls254-ak, whose constants it holds, and this curve is another."
#endif

#include "curve/ladder.h"

static const x_point STAM_INFINITY = {.x = {{1, 0}}};

/* The paper's Ru, Rv and R-delta = Ru - Rv.
 *
 * Each is i P + j Q, with |i| <= |k1| and |j| <= |k2| and not both 0. That is shorter than any
 * (i, j) with i + j lambda = 0 modulo n, so the chain never meets infinity. */
typedef struct {
    x_point u, v, delta;
} registers;

/* Line 2 of Algorithm 2, for the encoded point P and Q = psi(P). If the signs of k1 and k2 differ,
 * Q is negated, so that the chain can run on their magnitudes. */
void stam_start(registers *r, const uint8_t *p, ct_mask signs_differ);

/* Algorithm 4: (P1, P2) = (2 P1, P1 + P2). The difference P1 - P2 may not be infinity. */
void stam_step(x_point *p1, x_point *p2, const x_point *difference);

/* Writes the affine x of p, on the curve being built. */
void stam_encode(uint8_t *bytes, const x_point *p);

#endif
