/* A dependent chain of squarings. */
#include <ladderboard.h>

#include "field/field.h"

int lb_field_sqr(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t times) {
    gf x, operand;
    gf_decode(x, a);
    gf_decode(operand, b);
    for (size_t i = 0; i < times; i++) {
        gf_sqr(x, x);
        gf_add(x, x, operand);
    }
    gf_encode(out, x);
    return 0;
}
