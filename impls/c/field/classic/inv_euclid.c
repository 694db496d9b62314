/* Algorithm 8: inversion by the extended Euclidean algorithm, the paper's fastest. */
#include "euclid.h"

/* r = r + z^j a, where z^j a has at most the given degree. */
ALWAYS_INLINE void add_shifted(uint64_t *r, const uint64_t *a, int j, int degree) {
    for (; j >= 64; j -= 64, degree -= 64) {
        r++;
    }
    uint64_t carry = 0;
    FOR_WORDS_UP_TO(i, degree) {
        uint64_t word = a[i];
        r[i] ^= word << j | carry;
        carry = word >> 1 >> (63 - j);
    }
}

void gf_inv(gf r, const gf a) {
    if (gf_is_zero(a)) {
        gf_copy(r, GF_ZERO);
        return;
    }
    euclid_row rows[2], *u = &rows[0], *v = &rows[1];
    euclid_start(u, v, a);

    /* Step 2. */
    while (u->degree != 0) {
        euclid_order(&u, &v);
        int j = u->degree - v->degree;
        add_shifted(u->remainder, v->remainder, j, u->degree);
        add_shifted(u->cofactor, v->cofactor, j, GF_DEGREE - v->degree);
        euclid_find_degree(u);
    }
    gf_from_words(r, u->cofactor);
}
