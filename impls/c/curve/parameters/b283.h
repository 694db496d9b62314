/* NIST B-283: y^2 + xy = x^3 + x^2 + b over F(2^283), with 2n points (FIPS 186-4, D.1.3). */
#ifndef B283_H
#define B283_H

#define CURVE_A 1
#define CURVE_B_IS_ONE 0
#define CURVE_ORDER_BITS 282

/* clang-format off */

#define CURVE_GX \
    {{0xf8cdbecd86b12053, 0x557eac9c80e2e198}, {0x70b0dfec2eed25b8, 0x8db7dd90e1934f8c}, \
     {0x0000000005f93925, 0x0000000000000000}}
#define CURVE_GY \
    {{0x13f0df45be8112f4, 0x350eddb0826779c8}, {0xb20d02b4516ff702, 0xfe24141cb98fe6d4}, \
     {0x0000000003676854, 0x0000000000000000}}

#define CURVE_B \
    {{0xf6263e313b79a2f5, 0x45309fa2a581485a}, {0x19a0303fca97fd76, 0xc8b8596da5a4af8a}, \
     {0x00000000027b680a, 0x0000000000000000}}
#define CURVE_SQRT_B \
    {{0x17442aede9b9b3f6, 0x304424ca17c082ae}, {0x9fb6f835a2fd220a, 0x5792b1ebe8198308}, \
     {0x00000000072bcc9c, 0x0000000000000000}}

/* clang-format on */

#endif
