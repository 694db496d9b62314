/* NIST K-163: y^2 + xy = x^3 + x^2 + 1 over F(2^163), with 2n points (FIPS 186-4, D.1.3). */
#ifndef K163_H
#define K163_H

#define CURVE_A 1
#define CURVE_B_IS_ONE 1
#define CURVE_ORDER_BITS 163

/* The Frobenius map satisfies tau^2 = mu tau - 2. */
#define CURVE_MU 1

/* clang-format off */

#define CURVE_GX \
    {{0xde4e6d5e5c94eee8, 0x7bbc11acaa07d793}, {0x00000002fe13c053, 0x0000000000000000}}
#define CURVE_GY \
    {{0x0536d538ccdaa3d9, 0x5d38ff58321f2e80}, {0x0000000289070fb0, 0x0000000000000000}}

/* clang-format on */

#endif
