/* NIST K-571: y^2 + xy = x^3 + 1 over F(2^571), with 4n points (FIPS 186-4, D.1.3). */
#ifndef K571_H
#define K571_H

#define CURVE_A 0
#define CURVE_B_IS_ONE 1
#define CURVE_ORDER_BITS 570

/* The Frobenius map satisfies tau^2 = mu tau - 2. */
#define CURVE_MU (-1)

/* clang-format off */

#define CURVE_GX \
    {{0xe2945283a01c8972, 0x988b47174dca88c7}, {0xbbd1ba39494776fb, 0x47da304db4ceb08c}, \
     {0x4370958493b205e6, 0x6024804801841ca4}, {0xac9ca2970012d5d4, 0x82189631f8103fe4}, \
     {0x026eb7a859923fbc, 0x0000000000000000}}
#define CURVE_GY \
    {{0x01cd4c143ef1c7a3, 0x320430c8591984f6}, {0xb620b01a7ba7af1b, 0x4fbebbb9f772aedc}, \
     {0x9d4979c0ac44aea7, 0xffc61efc006d8a2c}, {0x4dd58cec9f307a54, 0x4f4aeade3bca9531}, \
     {0x0349dc807f4fbf37, 0x0000000000000000}}

/* clang-format on */

#endif
