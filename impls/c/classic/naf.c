/* Algorithm 13: the binary NAF method. Cost: m/3 additions and m doublings. */
#include "naf.h"

void multiply_var(affine_point *r, const uint8_t *k, const affine_point *p) {
    naf_multiply_var(r, k, p, 2);
}
