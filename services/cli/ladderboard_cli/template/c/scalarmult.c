/* kP by the Montgomery ladder of Lopez and Dahab (CHES 1999). */
#include "field.h"

#include <ladderboard.h>

/* The x of a point, as X/Z. The point at infinity is 1/0. */
typedef struct {
    element x, z;
} fraction;

static void swap_if(fraction *a, fraction *b, uint64_t bit) {
    fraction old = *a;
    *a = (fraction){choose(a->x, b->x, bit), choose(a->z, b->z, bit)};
    *b = (fraction){choose(b->x, old.x, bit), choose(b->z, old.z, bit)};
}

/* The sum of two points whose difference has this x. */
static fraction sum(fraction a, fraction b, element x) {
    element left = multiply(a.x, b.z), right = multiply(b.x, a.z);
    element z = square(add(left, right));
    return (fraction){add(multiply(x, z), multiply(left, right)), z};
}

static fraction twice(fraction a) {
    element xx = square(a.x), zz = square(a.z);
    return (fraction){add(square(xx), multiply(decode(CURVE_B), square(zz))), multiply(xx, zz)};
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    const element x = decode(p), y = decode(p + LB_ELEMENT_BYTES);
    const element zero = {{{{0}}}}, one = {{{{1}}}};

    /* r1 is always r0 + P. Starting from infinity, leading zeros need no special case. */
    fraction r0 = {one, zero}, r1 = {x, one};
    for (int i = 0; i < 8 * LB_SCALAR_BYTES; i++) {
        uint64_t bit = k[i / 8] >> (7 - i % 8) & 1;
        swap_if(&r0, &r1, bit);
        r1 = sum(r0, r1, x);
        r0 = twice(r0);
        swap_if(&r0, &r1, bit);
    }

    /* y of r0 follows from P and the two x, with one inversion. */
    element zz = multiply(r0.z, r1.z), scale = invert(multiply(x, zz));
    element qx = multiply(multiply(r0.x, multiply(x, r1.z)), scale);
    element both = multiply(add(r0.x, multiply(x, r0.z)), add(r1.x, multiply(x, r1.z)));
    element slope = multiply(add(both, multiply(add(square(x), y), zz)), scale);
    element qy = add(multiply(add(x, qx), slope), y);

    /* For k = n - 1, r1 is infinity and the result is -P. */
    encode(out, choose(qx, x, is_zero(r1.z)));
    encode(out + LB_ELEMENT_BYTES, choose(qy, add(x, y), is_zero(r1.z)));
    return 0;
}
