/* The GLS curve of Oliveira, Aranha, López and Rodríguez-Henríquez, SAC 2014, appendix C:
 * y^2 + xy = x^3 + u x^2 + b over F(2^254), with 2n points. */
#ifndef GLS254_OALR_H
#define GLS254_OALR_H

#define CURVE_B_IS_ONE 0
#define CURVE_ORDER_BITS 253

/* clang-format off */

#define CURVE_B GF_ELEMENT(0, 0, 0x5404514441040154, 0x4101540540515101)
#define CURVE_GX \
    GF_ELEMENT(0x358d7917d6e9b5a7, 0x550b1b083bc299f3, 0x4a21a3666cf9caeb, 0xd812fa19df9a3380)
#define CURVE_GY \
    GF_ELEMENT(0x2ad4e15a695fd540, 0x11ba179d5f4b44fc, 0x6690cb7b914b7c40, 0x18e7475d9c2b1c13)

/* For glv.c, in 32-bit limbs from the lowest: a and b with a + b lambda = 0 modulo n and
 * a^2 + b^2 = n, then 2^640 a/n and 2^640 b/n, rounded to the nearest integer. */
#define CURVE_GLV_A {0x460dfbb9, 0x4666abd3, 0x00000000, 0x40000000}
#define CURVE_GLV_B {0xb9f20446, 0xb999542c, 0xffffffff, 0x3fffffff}
#define CURVE_GLV_A_OVER_N \
    {0xb24cbc2d, 0x70bf7e25, 0x7ac5d436, 0x1bed5357, 0xdea8c6ab, 0x05b59dc7, 0xb5fdc0c1, \
     0xcb5a38cc, 0x7e158ff0, 0x58c75e87, 0xc01327dd, 0x94761b62, 0x306fddcd, 0x33355e9a, \
     0x00000002, 0x00000000, 0x00000002}
#define CURVE_GLV_B_OVER_N \
    {0x2132e895, 0x9edf855f, 0x5bb595c8, 0x0aa5703b, 0x4cd3cca1, 0x745a63d1, 0x3a82609f, \
     0x058331ab, 0xead89578, 0x121dd3f9, 0xc01327d1, 0x94761b62, 0xcf902235, 0xcccaa165, \
     0xfffffffd, 0xffffffff, 0x00000001}

/* clang-format on */

/* r = sqrt(b) a. The curve was chosen for a root of one word. */
ALWAYS_INLINE void curve_mul_sqrt_b(gf r, const gf a) {
    gf_mul_word(r, a, 0xe2da921e91e38dd1);
}

/* r = c a, for the c = u of psi. */
static inline void curve_mul_psi_c(gf r, const gf a) {
    gf_mul_u(r, a);
}

#endif
