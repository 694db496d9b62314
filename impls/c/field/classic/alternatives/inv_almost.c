/* Algorithm 9: the almost inverse algorithm, which finds z^k/a, and then the reduction step. */
#include "almost_inverse.h"

void gf_inv(gf r, const gf a) {
    if (gf_is_zero(a)) {
        gf_copy(r, GF_ZERO);
        return;
    }
    euclid_row rows[2], *u = &rows[0], *v = &rows[1];
    euclid_start(u, v, a);
    int k = 0;

    for (;;) {
        /* Step 2. */
        while (u->remainder[0] % 2 == 0) {
            int count = divide_remainder(u);
            uint64_t carry = 0;
            FOR_WORDS_UP_TO(i, GF_DEGREE - u->degree) {
                uint64_t word = v->cofactor[i];
                v->cofactor[i] = word << count | carry;
                carry = word >> (64 - count);
            }
            k += count;
        }
        if (u->degree == 0) {
            break;
        }

        /* Steps 4 and 5. */
        euclid_order(&u, &v);
        add_rows(u, v, GF_DEGREE - v->degree);
    }

    uint64_t b[GF_WORDS];
    poly_copy(b, u->cofactor, GF_WORDS);
    divide_modulo_f(b, k);
    gf_from_words(r, b);
}
