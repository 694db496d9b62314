/* NIST B-233: y^2 + xy = x^3 + x^2 + b over F(2^233), with 2n points (FIPS 186-4, D.1.3). */
#ifndef B233_H
#define B233_H

#define CURVE_A 1
#define CURVE_B_IS_ONE 0
#define CURVE_ORDER_BITS 233

/* clang-format off */

#define CURVE_GX \
    {{0xf8f8eb7371fd558b, 0x5fef65bc391f8b36}, {0x8313bb2139f1bb75, 0x000000fac9dfcbac}}
#define CURVE_GY \
    {{0x36716f7e01f81052, 0xbf8a0beff867a7ca}, {0x03350678e58528be, 0x000001006a08a419}}

#define CURVE_B \
    {{0x81fe115f7d8f90ad, 0x213b333b20e9ce42}, {0x332c7f8c0923bb58, 0x00000066647ede6c}}
#define CURVE_SQRT_B \
    {{0xe5f946d061da9138, 0x71caaeea52f21253}, {0x7874e747ee31e06d, 0x00000187f85627b9}}

/* clang-format on */

#endif
