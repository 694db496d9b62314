/* NIST K-409: y^2 + xy = x^3 + 1 over F(2^409), with 4n points (FIPS 186-4, D.1.3). */
#ifndef K409_H
#define K409_H

#define CURVE_A 0
#define CURVE_B_IS_ONE 1
#define CURVE_ORDER_BITS 407

/* The Frobenius map satisfies tau^2 = mu tau - 2. */
#define CURVE_MU (-1)

/* clang-format off */

#define CURVE_GX \
    {{0xb35540cfe9023746, 0xb5aaaa62ee222eb1}, {0xf9f67cc2c460189e, 0xe307c84c27accfb8}, \
     {0x0f7184210efd0987, 0x658f49c1ad3ab189}, {0x000000000060f05f, 0x0000000000000000}}
#define CURVE_GY \
    {{0x5863ec48d8e0286b, 0xe9c55215aa9ca27a}, {0xe9ea10e3da5f6c42, 0x918ea427e6325165}, \
     {0xbf04299c3460782f, 0x0b7c4e42acba1dac}, {0x0000000001e36905, 0x0000000000000000}}

/* clang-format on */

#endif
