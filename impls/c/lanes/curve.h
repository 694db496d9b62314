/* The curve being built, y^2 + xy = x^3 + a x^2 + B. Over F2, a = 0, and over F4, a = u.
 *
 * Its header names its field and gives the generator's encoding, the constants of split.h and the
 * DIGITS of digits.h. On a Koblitz curve, tau^2 = -tau - TAU_NORM. */
#ifndef LANES_CURVE_H
#define LANES_CURVE_H

#if defined(LB_CURVE_GLS254)
#include "curves/gls254.h"
#elif defined(LB_CURVE_K233)
#include "curves/k233.h"
#elif defined(LB_CURVE_K283)
#include "curves/k283.h"
#elif defined(LB_CURVE_K4_149)
#include "curves/k4_149.h"
#else
#error "The vector code needs gls254, k233, k283 or k4-149, and this curve is none of them."
#endif

#if defined(TAU_NORM)
#define KOBLITZ 1
#else
#define KOBLITZ 0
#endif

#endif
