/* Z[tau] for the curve of k4_163.h, where tau^2 = -tau - 2. */
#ifndef K4_163_TAU_H
#define K4_163_TAU_H

#define ZTAU_MU (-1)
#define ZTAU_NORM 2

/* Integers of 32-bit limbs, lowest first, in two's complement. */
#define CURVE_LIMBS 7

/* clang-format off */

/* delta, which has norm n and takes the points of order n to infinity, and tau delta. */
#define CURVE_DELTA \
    {{0x7c9e8da1, 0x3ba3dbe7, 0xa3a239c8, 0xbe5df2e9, 0x3b381d05, 0x00000000, 0x00000000}, \
     {0x06151188, 0x67b1613a, 0x2d1fd7ab, 0x735c647f, 0x06593a59, 0x00000000, 0x00000000}}
#define CURVE_TAU_DELTA \
    {{0xf3d5dcf0, 0x309d3d8b, 0xa5c050a9, 0x19473701, 0xf34d8b4d, 0xffffffff, 0xffffffff}, \
     {0x76897c19, 0xd3f27aad, 0x7682621c, 0x4b018e6a, 0x34dee2ac, 0x00000000, 0x00000000}}

/* -2^352/delta, with r0 and r1 rounded to the nearest integer. */
#define CURVE_RECIPROCAL \
    {{0xd9171a83, 0x451a73a1, 0xbaf3e89c, 0x7dab5de3, 0x25683dd3, 0xc91bbe74, 0xfffffffb}, \
     {0x3fde7c70, 0x0c1dedbf, 0xbbfba808, 0x30d1c901, 0x5a1562c3, 0x818cceb1, 0x00000000}}

/* clang-format on */

#endif
