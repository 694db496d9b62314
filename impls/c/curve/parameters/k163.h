/* NIST K-163: y^2 + xy = x^3 + x^2 + 1 over F(2^163), with 2n points (FIPS 186-4, D.1.3). */
#ifndef K163_H
#define K163_H

#define CURVE_A 1
#define CURVE_B_IS_ONE 1
#define CURVE_ORDER_BITS 163

/* The Frobenius map satisfies tau^2 = mu tau - 2. */
#define CURVE_MU 1

/* Integers of 32-bit limbs, lowest first, in two's complement. Reduced scalars have 83 bits. */
#define CURVE_LIMBS 4

/* clang-format off */

#define CURVE_GX \
    {{0xde4e6d5e5c94eee8, 0x7bbc11acaa07d793}, {0x00000002fe13c053, 0x0000000000000000}}
#define CURVE_GY \
    {{0x0536d538ccdaa3d9, 0x5d38ff58321f2e80}, {0x0000000289070fb0, 0x0000000000000000}}

/* delta = (tau^m - 1)/(tau - 1), which has norm n, and tau delta, each as r0 and r1. */
#define CURVE_DELTA \
    {{0x33aca077, 0xaafba82a, 0x00018240, 0x00000000}, \
     {0x40112ada, 0x26b17bfc, 0x00009ff4, 0x00000000}}
#define CURVE_TAU_DELTA \
    {{0x7fddaa4c, 0xb29d0807, 0xfffec017, 0xffffffff}, \
     {0x73bdcb51, 0xd1ad2426, 0x00022234, 0x00000000}}

/* -2^192/delta, with r0 and r1 rounded to the nearest integer. */
#define CURVE_RECIPROCAL \
    {{0x0469e455, 0x63108d2c, 0xcb94b6f6, 0xffff7772}, \
     {0x6bf72591, 0x10044ab6, 0x09ac5eff, 0x000027fd}}

/* clang-format on */

#endif
