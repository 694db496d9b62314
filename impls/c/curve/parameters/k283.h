/* NIST K-283: y^2 + xy = x^3 + 1 over F(2^283), with 4n points (FIPS 186-4, appendix D.1.3). */
#ifndef K283_H
#define K283_H

#define CURVE_A 0
#define CURVE_B_IS_ONE 1
#define CURVE_ORDER_BITS 281

/* The Frobenius map satisfies tau^2 = mu tau - 2. */
#define CURVE_MU (-1)

/* Integers of 32-bit limbs, lowest first, in two's complement. Reduced scalars have 142 bits. */
#define CURVE_LIMBS 5

/* clang-format off */

#define CURVE_GX \
    {{0xb0c2ac2458492836, 0x23c1567a16876913}, {0x62f188e553cd265f, 0x78ca44883f1a3b81}, \
     {0x000000000503213f, 0x0000000000000000}}
#define CURVE_GY \
    {{0x4e34116177dd2259, 0xe8184698e4596236}, {0x07e5426fe87e45c0, 0x0f1c9e318d90f95d}, \
     {0x0000000001ccda38, 0x0000000000000000}}

/* delta = (tau^m - 1)/(tau - 1), which has norm n, and tau delta, each as r0 and r1. */
#define CURVE_DELTA \
    {{0x6705c577, 0xcb0214cd, 0xc9787d59, 0x16b95cf8, 0xffffeb16}, \
     {0x21a3d090, 0x78071cd8, 0x1e8742f8, 0x3b8adf79, 0xfffff2bb}}
#define CURVE_TAU_DELTA \
    {{0xbcb85ee0, 0x0ff1c64f, 0xc2f17a0f, 0x88ea410d, 0x00001a89}, \
     {0x4561f4e7, 0x52faf7f5, 0xaaf13a61, 0xdb2e7d7f, 0xfffff85a}}

/* -2^288/delta, with r0 and r1 rounded to the nearest integer. */
#define CURVE_RECIPROCAL \
    {{0x4f058cab, 0x8284055d, 0x8762cf56, 0x68c1402a, 0x0003d292}, \
     {0xd1e847b6, 0x038e6c10, 0x43a17c3c, 0xc56fbc8f, 0xfff95d9d}}

/* clang-format on */

#endif
