/* The steps that Algorithms 9 and 10 share. Both take out a run of factors z at once. */
#ifndef ALMOST_INVERSE_H
#define ALMOST_INVERSE_H

#include "../euclid.h"

/* u = u/z^count, for the largest count up to 63 that is exact. z divides u. Returns the count. */
ALWAYS_INLINE int divide_remainder(euclid_row *u) {
    int count = __builtin_ctzll(u->remainder[0] | UINT64_C(1) << 63);
    unsigned last = (unsigned)u->degree / 64;
    for (unsigned i = 0; i < last; i++) {
        u->remainder[i] = u->remainder[i] >> count | u->remainder[i + 1] << (64 - count);
    }
    u->remainder[last] >>= count;
    u->degree -= count;
    return count;
}

/* Step 5: u = u + v and b = b + c, where b and c have at most the given degree. */
ALWAYS_INLINE void add_rows(euclid_row *u, const euclid_row *v, int cofactor_degree) {
    FOR_WORDS_UP_TO(i, u->degree) {
        u->remainder[i] ^= v->remainder[i];
    }
    FOR_WORDS_UP_TO(i, cofactor_degree) {
        u->cofactor[i] ^= v->cofactor[i];
    }
    euclid_find_degree(u);
}

/* b = (b + b' f)/z^count, where b' is the lowest `count` bits of b. */
ALWAYS_INLINE void divide_once(uint64_t b[GF_WORDS], int count) {
    uint64_t sum[GF_WORDS + 1] = {0}, low = b[0] & ((UINT64_C(1) << count) - 1);
    poly_copy(sum, b, GF_WORDS);
    poly_add_word(sum, GF_WORDS + 1, low, GF_DEGREE);
    poly_add_tail(sum, GF_WORDS + 1, low, 0);
    EACH_WORD for (int i = 0; i < GF_WORDS; i++) {
        b[i] = sum[i] >> count | sum[i + 1] << (64 - count);
    }
}

/* b = b/z^count modulo f: the paper's reduction step. One pass takes as many bits as f has zeros
 * above its constant term, and one more, which makes the two trinomials "suitable". */
ALWAYS_INLINE void divide_modulo_f(uint64_t b[GF_WORDS], int count) {
    const int s = GF_TAIL_TERMS[1] < 63 ? GF_TAIL_TERMS[1] : 63;
    for (; count > s; count -= s) {
        divide_once(b, s);
    }
    if (count > 0) {
        divide_once(b, count);
    }
}

#endif
