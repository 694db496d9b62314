/* Z[tau] for the curve of k4_149.h, where tau^2 = -tau - 4. */
#ifndef K4_149_TAU_H
#define K4_149_TAU_H

#define ZTAU_MU (-1)
#define ZTAU_NORM 4

/* Integers of 32-bit limbs, lowest first, in two's complement. */
#define CURVE_LIMBS 6

/* clang-format off */

/* delta, which has norm n and takes the points of order n to infinity, and tau delta. */
#define CURVE_DELTA \
    {{0xcbd6d1d7, 0xf8e6b506, 0xfa06fc52, 0x8702b08a, 0x00000000, 0x00000000}, \
     {0x1331c0d8, 0xfe1449fd, 0x193f8a71, 0xe31df09e, 0xffffffff, 0xffffffff}}
#define CURVE_TAU_DELTA \
    {{0xb338fca0, 0x07aed80b, 0x9b01d638, 0x73883d87, 0x00000000, 0x00000000}, \
     {0xb8a510ff, 0xfad26b09, 0xe0c771e0, 0xa3e4bfec, 0x00000000, 0x00000000}}

/* -2^288/delta, with r0 and r1 rounded to the nearest integer. */
#define CURVE_RECIPROCAL \
    {{0x078a706b, 0x0c8aed21, 0x80e37589, 0xde005a7c, 0x5a32386b, 0xfffffffe}, \
     {0xfc8aa4cf, 0x3b34c405, 0xa1483e4a, 0x509ae6eb, 0xb5aa506b, 0xffffffff}}

/* clang-format on */

#endif
