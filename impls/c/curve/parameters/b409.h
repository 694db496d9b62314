/* NIST B-409: y^2 + xy = x^3 + x^2 + b over F(2^409), with 2n points (FIPS 186-4, D.1.3). */
#ifndef B409_H
#define B409_H

#define CURVE_A 1
#define CURVE_B_IS_ONE 0
#define CURVE_ORDER_BITS 409

/* clang-format off */

#define CURVE_GX \
    {{0x60794e54bb7996a7, 0x8a1180515603aeab}, {0x34e59703dc255a86, 0xf1771d4db01ffe5b}, \
     {0x64756260441cde4a, 0xd088ddb3496b0c60}, {0x00000000015d4860, 0x0000000000000000}}
#define CURVE_GY \
    {{0x81c364ba0273c706, 0xdf4b4f40d2181b36}, {0x5488d08f38514f1f, 0xa7bd198d0158aa4f}, \
     {0x24ed106a7636b9c5, 0xab6be5f32bbfa783}, {0x000000000061b1cf, 0x0000000000000000}}

#define CURVE_B \
    {{0x4f50ae317b13545f, 0x72822f6cd57a55aa}, {0xd6ac27c8a9a197b2, 0xf1f3dd674761fa99}, \
     {0x3b7b476b7fd6422e, 0xc8ee9feb5c4b9a75}, {0x000000000021a5c2, 0x0000000000000000}}
#define CURVE_SQRT_B \
    {{0x872accf0bc25d5ef, 0x73326c528a48e27b}, {0xfde895950cf65767, 0xd0ad7ce57c1b2649}, \
     {0xa29f53cb5d93ab2e, 0xe4768ee2ef22f9b4}, {0x00000000009935f7, 0x0000000000000000}}

/* clang-format on */

#endif
