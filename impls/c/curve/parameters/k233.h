/* NIST K-233: y^2 + xy = x^3 + 1 over F(2^233), with 4n points (FIPS 186-4, D.1.3). */
#ifndef K233_H
#define K233_H

#define CURVE_A 0
#define CURVE_B_IS_ONE 1
#define CURVE_ORDER_BITS 232

/* The Frobenius map satisfies tau^2 = mu tau - 2. */
#define CURVE_MU (-1)

/* Integers of 32-bit limbs, lowest first, in two's complement. Reduced scalars have 117 bits. */
#define CURVE_LIMBS 5

/* clang-format off */

#define CURVE_GX \
    {{0x0a4c9d6eefad6126, 0x149563a419c26bf5}, {0x7e731af129f22ff4, 0x0000017232ba853a}}
#define CURVE_GY \
    {{0x56e0c11056fae6a3, 0x27a8cd9bf18aeb9b}, {0x19b7f70f555a67c4, 0x000001db537dece8}}

/* delta = (tau^m - 1)/(tau - 1), which has norm n, and tau delta, each as r0 and r1. */
#define CURVE_DELTA \
    {{0xba75bb3b, 0xda32c0f4, 0x2dcb0ed1, 0x00032540, 0x00000000}, \
     {0xcb36bee6, 0x16aa143c, 0x2d7ae36e, 0x000882d7, 0x00000000}}
#define CURVE_TAU_DELTA \
    {{0x69928234, 0xd2abd786, 0xa50a3923, 0xffeefa51, 0xffffffff}, \
     {0xef3efc55, 0xc388acb7, 0x00502b63, 0xfffaa269, 0xffffffff}}

/* -2^256/delta, with r0 and r1 rounded to the nearest integer. */
#define CURVE_RECIPROCAL \
    {{0x55720891, 0x90218207, 0x3878eea6, 0x2dff5fa9, 0x00000abb}, \
     {0xcb1ecea9, 0x79966d7d, 0xdc2d5428, 0xae5af5c6, 0x00001105}}

/* clang-format on */

#endif
