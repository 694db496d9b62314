/* NIST B-571: y^2 + xy = x^3 + x^2 + b over F(2^571), with 2n points (FIPS 186-4, D.1.3). */
#ifndef B571_H
#define B571_H

#define CURVE_A 1
#define CURVE_B_IS_ONE 0
#define CURVE_ORDER_BITS 570

/* clang-format off */

#define CURVE_GX \
    {{0xe1e7769c8eec2d19, 0x4abfa3b4c850d927}, {0x99ae60038614f139, 0xcdd711a35b67fb14}, \
     {0xbde53950f4c0d293, 0xa5f40fc8db7b2abd}, {0x0a93d1d2955fa80a, 0x6c16c0d40d3cd775}, \
     {0x0303001d34b85629, 0x0000000000000000}}
#define CURVE_GY \
    {{0x1a4827af1b8ac15b, 0x16e2f1516e23dd3c}, {0xb3531d2f0485c19b, 0x6291af8f461bb2a8}, \
     {0x84423e43bab08a57, 0x1980f8533921e8a6}, {0x8c6c27a6009cbbca, 0x6dccfffeb73d69d7}, \
     {0x037bf27342da639b, 0x0000000000000000}}

#define CURVE_B \
    {{0x7ffeff7f2955727a, 0x520e4de739baca0c}, {0x4afd185a78ff12aa, 0x2be7ad6756a66e29}, \
     {0x84ffabbd8efa5933, 0xcd6ba8ce4a9a18ad}, {0x5c6a97ffcb8ceff1, 0xde297117b7f3d62f}, \
     {0x02f40e7e2221f295, 0x0000000000000000}}
#define CURVE_SQRT_B \
    {{0x699b08443b761c43, 0x71bedfc10ce39b64}, {0x06f0340e3594a7f7, 0x60536b58460cd20c}, \
     {0x362c4800a874ab0b, 0x041d7aa1255902e6}, {0x68d41c59135429eb, 0xdd739a058dffd582}, \
     {0x0732d556640c20b5, 0x0000000000000000}}

/* clang-format on */

#endif
