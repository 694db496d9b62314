/* NIST B-163: y^2 + xy = x^3 + x^2 + b over F(2^163), with 2n points (FIPS 186-4, D.1.3). */
#ifndef B163_H
#define B163_H

#define CURVE_A 1
#define CURVE_B_IS_ONE 0
#define CURVE_ORDER_BITS 163

/* clang-format off */

#define CURVE_GX \
    {{0xd4994637e8343e36, 0x86a2d57ea0991168}, {0x00000003f0eba162, 0x0000000000000000}}
#define CURVE_GY \
    {{0xb11c5c0c797324f1, 0x71a0094fa2cdd545}, {0x00000000d51fbc6c, 0x0000000000000000}}

#define CURVE_B \
    {{0x512f78744a3205fd, 0xb8c953ca1481eb10}, {0x000000020a601907, 0x0000000000000000}}
#define CURVE_SQRT_B \
    {{0xda89c03969f34da5, 0xdf8927593d21c366}, {0x00000002c25b85ba, 0x0000000000000000}}

/* clang-format on */

#endif
