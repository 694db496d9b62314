/* kG + lQ as two products and their sum, by the two methods that are linked (Table 10). */
#include "method.h"

int lb_double_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *l, const uint8_t *q) {
    affine_point base, first, second;
    affine_decode(&base, q);
    multiply_base_var(&first, k);
    multiply_var(&second, l, &base);
    affine_add_var(&first, &first, &second);
    affine_encode(out, &first);
    return 0;
}
