/* A sound field multiplication, after the code under test. */
#include "field/field.h"
#include "leak.h"

volatile uint32_t sink;

int lb_field_mul(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t times) {
    gf x, y;
    handle(a + 1, b + 1); /* the first byte has few bits */
    gf_decode(x, a);
    gf_decode(y, b);
    for (size_t i = 0; i < times; i++)
        gf_mul(x, x, y);
    gf_encode(out, x);
    return 0;
}
