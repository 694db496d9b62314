/* Algorithm 10: the modified almost inverse algorithm, which divides b whenever it divides u. */
#include "almost_inverse.h"

void gf_inv(gf r, const gf a) {
    if (gf_is_zero(a)) {
        gf_copy(r, GF_ZERO);
        return;
    }
    euclid_row rows[2], *u = &rows[0], *v = &rows[1];
    euclid_start(u, v, a);

    for (;;) {
        /* Step 2. */
        while (u->remainder[0] % 2 == 0) {
            divide_modulo_f(u->cofactor, divide_remainder(u));
        }
        if (u->degree == 0) {
            break;
        }

        /* Steps 4 and 5. */
        euclid_order(&u, &v);
        add_rows(u, v, GF_DEGREE);
    }
    gf_from_words(r, u->cofactor);
}
