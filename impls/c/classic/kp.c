/* kP, by the method that is linked. */
#include "method.h"

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    affine_point base, product;
    affine_decode(&base, p);
    multiply_var(&product, k, &base);
    affine_encode(out, &product);
    return 0;
}
