/* The GLS curve of Azarderakhsh and Karabina, section 4.2: y^2 + xy = x^3 + u x^2 + b over
 * F(2^254), with 2n points. */
#ifndef GLS254_AK_H
#define GLS254_AK_H

#define CURVE_B_IS_ONE 0
#define CURVE_ORDER_BITS 253

/* clang-format off */

#define CURVE_B GF_ELEMENT(0, 0, 0x2bacf997126f185c, 0x3e67cb944eeb1168)
#define CURVE_GX \
    GF_ELEMENT(0x2bacf997126f185c, 0x3e67cb944eeb1169, 0, 0x0000000000000001)
#define CURVE_GY \
    GF_ELEMENT(0x4af28d1dc8f9bace, 0xeec445a3e2c511d6, 0x314f0aa3f693e769, 0xa84d2e001e18989f)

/* For glv.c, in 32-bit limbs from the lowest: a and b with a + b lambda = 0 modulo n and
 * a^2 + b^2 = n, then 2^640 a/n and 2^640 b/n, rounded to the nearest integer. */
#define CURVE_GLV_A {0x06153df8, 0xf9e333bd, 0xffffffff, 0x3fffffff}
#define CURVE_GLV_B {0xf9eac207, 0x061ccc42, 0x00000000, 0x40000000}
#define CURVE_GLV_A_OVER_N \
    {0xe88a9b0c, 0xbebe3a39, 0x0b2e9444, 0xe2e6e804, 0xe8d29b6d, 0xeb640a9b, 0x0d791a33, \
     0x02cc3ae8, 0x6eb2a907, 0x00081511, 0x54f07727, 0xfb5465f1, 0x30a9efc7, 0xcf199de8, \
     0xffffffff, 0xffffffff, 0x00000001}
#define CURVE_GLV_B_OVER_N \
    {0x52aee95f, 0x383b64e4, 0x7b301ef5, 0x630855de, 0x76e71ad5, 0xa641b764, 0x8f732556, \
     0xc53e5c3f, 0x9ff5c8f8, 0x8656c4f6, 0x54f07728, 0xfb5465f1, 0xcf56103f, 0x30e66217, \
     0x00000000, 0x00000000, 0x00000002}

/* clang-format on */

/* r = sqrt(b) a. The root lies in the base field. */
ALWAYS_INLINE void curve_mul_sqrt_b(gf r, const gf a) {
    gf_mul_base(r, a, (block){0x676f74486b96a958, 0x7ee917220b512824});
}

/* r = c a, for the c = u + 1 = u^2 of psi. */
static inline void curve_mul_psi_c(gf r, const gf a) {
    gf_mul_u(r, a);
    gf_mul_u(r, r);
}

#endif
