/* Algorithm 20: the TNAF method, which is Algorithm 22 with w = 2 and so no table but P.
 * Cost: m/3 additions and m Frobenius maps. */
#include "tau_adic.h"

void multiply_var(affine_point *r, const uint8_t *k, const affine_point *p) {
    tau_multiply_var(r, k, p, 2);
}
