/* A dependent chain of multiplications. */
#include <ladderboard.h>

#include "field/field.h"

int lb_field_mul(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t times) {
    gf x, operand;
    gf_decode(x, a);
    gf_decode(operand, b);
    for (size_t i = 0; i < times; i++) {
        gf_mul(x, x, operand);
    }
    gf_encode(out, x);
    return 0;
}
