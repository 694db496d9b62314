/* Inversion by Itoh and Tsujii's method.
 *
 * 1/a = a^(2^m - 2) = b(m - 1)^2, where b(i) = a^(2^i - 1). Since b(i + j) = b(i)^(2^j) b(j), the
 * bits of m - 1, read from the top, lead from b(1) to b(m - 1). Cost for m = 283: 11M + 282S. */
#include "field.h"

void gf_inv(gf r, const gf a) {
    int bit = 0;
    while ((GF_DEGREE - 1) >> bit > 1) {
        bit++;
    }

    gf b, shifted;
    gf_copy(b, a);
    while (bit-- > 0) {
        int next = (GF_DEGREE - 1) >> bit; /* b is b(next / 2) */
        gf_sqr_times(shifted, b, next / 2);
        gf_mul(b, shifted, b);
        if (next % 2) {
            gf_sqr(b, b);
            gf_mul(b, b, a);
        }
    }
    gf_sqr(r, b);
}
