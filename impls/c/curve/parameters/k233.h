/* NIST K-233: y^2 + xy = x^3 + 1 over F(2^233), with 4n points (FIPS 186-4, D.1.3). */
#ifndef K233_H
#define K233_H

#define CURVE_A 0
#define CURVE_B_IS_ONE 1
#define CURVE_ORDER_BITS 232

/* The Frobenius map satisfies tau^2 = mu tau - 2. */
#define CURVE_MU (-1)

/* clang-format off */

#define CURVE_GX \
    {{0x0a4c9d6eefad6126, 0x149563a419c26bf5}, {0x7e731af129f22ff4, 0x0000017232ba853a}}
#define CURVE_GY \
    {{0x56e0c11056fae6a3, 0x27a8cd9bf18aeb9b}, {0x19b7f70f555a67c4, 0x000001db537dece8}}

/* clang-format on */

#endif
