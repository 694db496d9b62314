/* kG, by the fixed-base method that is linked. */
#include "method.h"

int lb_scalarmult_base(uint8_t *out, const uint8_t *k) {
    affine_point product;
    multiply_base_var(&product, k);
    affine_encode(out, &product);
    return 0;
}
