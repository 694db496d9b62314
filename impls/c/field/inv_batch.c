/* Montgomery's simultaneous inversion: invert the product of all, then peel off one factor at a
 * time. Cost: 1I + 3(count - 1)M. */
#include "field.h"

void gf_inv_batch(gf *r, gf *a, size_t count) {
    gf_copy(r[0], a[0]);
    for (size_t i = 1; i < count; i++) {
        gf_mul(r[i], r[i - 1], a[i]);
    }

    gf inverse; /* of a[0] ... a[i] */
    gf_inv(inverse, r[count - 1]);
    for (size_t i = count - 1; i > 0; i--) {
        gf_mul(r[i], inverse, r[i - 1]);
        gf_mul(inverse, inverse, a[i]);
    }
    gf_copy(r[0], inverse);
}
