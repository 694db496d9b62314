/* Inversion: the conjugate over the norm, which lies in the base field. No table is used, as the
 * operand depends on the scalar. */
#include "../field.h"
#include "base.h"

/* Itoh and Tsujii: 1/a = b(126)^2, where b(i) = a^(2^i - 1) and b(i + j) = b(i)^(2^j) b(j).
 * Cost in the base field: 9M + 126S. */
static block base_inv(block b1) {
    block b2 = base_mul(base_sqr_times(b1, 1), b1);
    block b3 = base_mul(base_sqr_times(b2, 1), b1);
    block b6 = base_mul(base_sqr_times(b3, 3), b3);
    block b12 = base_mul(base_sqr_times(b6, 6), b6);
    block b24 = base_mul(base_sqr_times(b12, 12), b12);
    block b48 = base_mul(base_sqr_times(b24, 24), b24);
    block b96 = base_mul(base_sqr_times(b48, 48), b48);
    block b120 = base_mul(base_sqr_times(b96, 24), b24);
    block b126 = base_mul(base_sqr_times(b120, 6), b6);
    return base_sqr_times(b126, 1);
}

void gf_inv(gf r, const gf a) {
    block a0 = gf_half(a, 0), a1 = gf_half(a, 1);
    block norm = base_mul(a0, a1) ^ base_sqr_times(a0 ^ a1, 1);
    gf_conjugate(r, a);
    gf_mul_base(r, r, base_inv(norm));
}
