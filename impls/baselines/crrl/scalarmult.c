/* crrl's raw multiplication between two conversions, so that `verify` can judge it. */
#include "crrl.h"

#if !defined(LB_CURVE_GLS254)
#error "The crrl baseline needs gls254, and this curve is another."
#endif

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    uint8_t scalar[32], point[64], product[64] = {0};
    for (int i = 0; i < 32; i++) {
        scalar[i] = k[31 - i];
    }
    crrl_import(point, p);
    int status = crrl_raw(product, scalar, point, DIMENSIONS);
    crrl_export(out, product);
    return status;
}
