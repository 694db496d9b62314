/* NIST K-571: y^2 + xy = x^3 + 1 over F(2^571), with 4n points (FIPS 186-4, D.1.3). */
#ifndef K571_H
#define K571_H

#define CURVE_A 0
#define CURVE_B_IS_ONE 1
#define CURVE_ORDER_BITS 570

/* The Frobenius map satisfies tau^2 = mu tau - 2. */
#define CURVE_MU (-1)

/* Integers of 32-bit limbs, lowest first, in two's complement. Reduced scalars have 286 bits. */
#define CURVE_LIMBS 10

/* clang-format off */

#define CURVE_GX \
    {{0xe2945283a01c8972, 0x988b47174dca88c7}, {0xbbd1ba39494776fb, 0x47da304db4ceb08c}, \
     {0x4370958493b205e6, 0x6024804801841ca4}, {0xac9ca2970012d5d4, 0x82189631f8103fe4}, \
     {0x026eb7a859923fbc, 0x0000000000000000}}
#define CURVE_GY \
    {{0x01cd4c143ef1c7a3, 0x320430c8591984f6}, {0xb620b01a7ba7af1b, 0x4fbebbb9f772aedc}, \
     {0x9d4979c0ac44aea7, 0xffc61efc006d8a2c}, {0x4dd58cec9f307a54, 0x4f4aeade3bca9531}, \
     {0x0349dc807f4fbf37, 0x0000000000000000}}

/* delta = (tau^m - 1)/(tau - 1), which has norm n, and tau delta, each as r0 and r1. */
#define CURVE_DELTA \
    {{0x72518237, 0x3c861cda, 0x8ead73e0, 0xc6dddf7d, 0x09d0707b, \
      0x0e2e4ba7, 0xa2cc9218, 0xe1496d45, 0x0e81a7aa, 0x00000000}, \
     {0x1b7ddcb0, 0x5f33c3d7, 0xe71f8f98, 0x215fa333, 0xdda907de, \
      0x0db910f6, 0xf2f07693, 0x9146a3e0, 0x106e2643, 0x00000000}}
#define CURVE_TAU_DELTA \
    {{0xc90446a0, 0x41987851, 0x31c0e0cf, 0xbd40b998, 0x44adf043, \
      0xe48dde12, 0x1a1f12d9, 0xdd72b83e, 0xdf23b378, 0xffffffff}, \
     {0x56d3a587, 0xdd525903, 0xa78de447, 0xa57e3c49, 0x2c27689d, \
      0x00753ab0, 0xafdc1b85, 0x5002c964, 0xfe138167, 0xffffffff}}

/* -2^576/delta, with r0 and r1 rounded to the nearest integer. */
#define CURVE_RECIPROCAL \
    {{0x962d3c77, 0x56d37e54, 0x390ddc11, 0x40e1db2c, 0xec4bb12d, \
      0xc562a7e9, 0x11f23d7f, 0xfe9b4da8, 0xf63f4c57, 0x00000000}, \
     {0xbeee57b2, 0x99e1eb8d, 0x8fc7cc2f, 0xafd199f3, 0xd483ef10, \
      0xdc887b6e, 0x783b4986, 0xa351f079, 0x371321c8, 0x00000008}}

/* clang-format on */

#endif
