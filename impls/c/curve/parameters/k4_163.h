/* y^2 + xy = x^3 + u x^2 + 1 over F(4^163), with 2 * 653 n points
 * (Oliveira, López, Cervantes-Vázquez and Rodríguez-Henríquez, J. Cryptology, section 7.1). */
#ifndef K4_163_H
#define K4_163_H

#define CURVE_B_IS_ONE 1
#define CURVE_ORDER_BITS 316

/* The map tau: (x, y) -> (x^2, y^2 + u x^2), the paper's tau-bar, satisfies tau^2 = mu tau - 2. */
#define CURVE_MU (-1)

/* clang-format off */

#define CURVE_GX \
    {{0x61ba282fd95e3474, 0xebd2eb5e0d38ed67}, {0xac68634381d6ff01, 0xb11b6163417ff81b}, \
     {0x00000001b4c9e1bb, 0x000000073efa8716}}
#define CURVE_GY \
    {{0xd3e70fb44d7ae8b7, 0xf17fcf0d5ba5ef64}, {0x099897c1d333e0f9, 0xb633ceef15b26c8f}, \
     {0x00000006c6f23640, 0x000000014774138c}}

/* clang-format on */

/* r = a x, for the curve's a = u. */
static inline void curve_mul_a(gf r, const gf x) {
    gf_mul_u(r, x);
}

#endif
