/* y^2 + xy = x^3 + u x^2 + u over F(4^149), with 6 * 1886501744269 n points
 * (Oliveira, López, Cervantes-Vázquez and Rodríguez-Henríquez, J. Cryptology, section 7.1).
 * The map tau: (x, y) -> (x^4, y^4) satisfies tau^2 = -tau - 4. */
#ifndef K4_149_H
#define K4_149_H

#define CURVE_B_IS_ONE 0
#define CURVE_ORDER_BITS 255

/* clang-format off */

#define CURVE_GX \
    {{0x72b1832958b30408, 0xf60330ff5360bed4}, {0x44cecf3a697621e1, 0x679611164629a03d}, \
     {0x00000000001be939, 0x000000000006b134}}
#define CURVE_GY \
    {{0x5de8968f4b6ae6bd, 0xd6826fcc0d9317d0}, {0xdd1e80f07d8c6668, 0x7be0fbc25cf3d574}, \
     {0x0000000000032f40, 0x000000000010ecef}}

/* clang-format on */

/* r = a x, for the curve's a = u. */
static inline void curve_mul_a(gf r, const gf x) {
    gf_mul_u(r, x);
}

/* r = sqrt(b) x, where sqrt(u) = u^2. */
static inline void curve_mul_sqrt_b(gf r, const gf x) {
    gf_mul_u(r, x);
    gf_mul_u(r, r);
}

#endif
