/* NIST K-409: y^2 + xy = x^3 + 1 over F(2^409), with 4n points (FIPS 186-4, D.1.3). */
#ifndef K409_H
#define K409_H

#define CURVE_A 0
#define CURVE_B_IS_ONE 1
#define CURVE_ORDER_BITS 407

/* The Frobenius map satisfies tau^2 = mu tau - 2. */
#define CURVE_MU (-1)

/* Integers of 32-bit limbs, lowest first, in two's complement. Reduced scalars have 205 bits. */
#define CURVE_LIMBS 7

/* clang-format off */

#define CURVE_GX \
    {{0xb35540cfe9023746, 0xb5aaaa62ee222eb1}, {0xf9f67cc2c460189e, 0xe307c84c27accfb8}, \
     {0x0f7184210efd0987, 0x658f49c1ad3ab189}, {0x000000000060f05f, 0x0000000000000000}}
#define CURVE_GY \
    {{0x5863ec48d8e0286b, 0xe9c55215aa9ca27a}, {0xe9ea10e3da5f6c42, 0x918ea427e6325165}, \
     {0xbf04299c3460782f, 0x0b7c4e42acba1dac}, {0x0000000001e36905, 0x0000000000000000}}

/* delta = (tau^m - 1)/(tau - 1), which has norm n, and tau delta, each as r0 and r1. */
#define CURVE_DELTA \
    {{0xd2d1f95b, 0xcd297384, 0x5eafa0fe, 0xbb4ca231, 0x52b87708, 0x308f355a, 0xfffffa24}, \
     {0x8401c996, 0x62fada2a, 0xb9c82338, 0x9207ca5d, 0xc46b6afb, 0xbe8ed9cc, 0x00000588}}
#define CURVE_TAU_DELTA \
    {{0xf7fc6cd4, 0x3a0a4baa, 0x8c6fb98f, 0xdbf06b44, 0x77292a08, 0x82e24c66, 0xfffff4ee}, \
     {0x4ed02fc5, 0x6a2e995a, 0xa4e77dc6, 0x2944d7d3, 0x8e4d0c0d, 0x72005b8d, 0xfffff49b}}

/* -2^416/delta, with r0 and r1 rounded to the nearest integer. */
#define CURVE_RECIPROCAL \
    {{0x5fa0764a, 0xa2cd4b62, 0x3104732b, 0x765058b6, 0x65e7e5ad, 0xff48e4e3, 0x0016c91b}, \
     {0x03932c24, 0xf5b45508, 0x904670c5, 0x0f94bb73, 0xd6d5f724, 0x1db39988, 0x000b117d}}

/* clang-format on */

#endif
