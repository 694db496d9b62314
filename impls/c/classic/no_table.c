/* kG where memory is constrained: G is a point like any other. */
#include "method.h"

void multiply_base_var(affine_point *r, const uint8_t *k) {
    multiply_var(r, k, &CURVE_GENERATOR);
}
