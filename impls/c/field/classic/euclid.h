/* What Algorithms 8 to 10 share: the pairs (u, b) and (v, c), and their exchange.
 *
 * Loops stop at the last word that can be in use. u and v shrink, and in Algorithms 8 and 9 b and c
 * grow to match: deg b + deg v <= m, and deg c + deg u <= m. */
#ifndef EUCLID_H
#define EUCLID_H

#include "polynomial.h"

typedef struct {
    uint64_t remainder[GF_WORDS]; /* u or v */
    uint64_t cofactor[GF_WORDS];  /* b or c */
    int degree;                   /* of the remainder */
} euclid_row;

/* Runs over the words of a polynomial whose degree is at most `degree`. */
#define FOR_WORDS_UP_TO(i, degree) for (int i = 0; i <= (int)((unsigned)(degree) / 64); i++)

/* Lowers row->degree to the degree of the remainder, which is not 0. */
ALWAYS_INLINE void euclid_find_degree(euclid_row *row) {
    unsigned i = (unsigned)row->degree / 64;
    while (row->remainder[i] == 0) {
        i--;
    }
    row->degree = (int)(64 * i) + 63 - __builtin_clzll(row->remainder[i]);
}

/* Step 1: (u, b) = (a, 1) and (v, c) = (f, 0), where a is not 0. */
ALWAYS_INLINE void euclid_start(euclid_row *u, euclid_row *v, const gf a) {
    *u = (euclid_row){.cofactor = {1}, .degree = GF_DEGREE};
    gf_to_words(u->remainder, a);
    euclid_find_degree(u);

    *v = (euclid_row){.degree = GF_DEGREE};
    poly_add_word(v->remainder, GF_WORDS, 1, GF_DEGREE);
    poly_add_tail(v->remainder, GF_WORDS, 1, 0);
}

/* Exchanges the rows if deg u < deg v. By arithmetic, since no processor can predict that. */
ALWAYS_INLINE void euclid_order(euclid_row **u, euclid_row **v) {
    ptrdiff_t distance = ((char *)*v - (char *)*u) & -(ptrdiff_t)((*u)->degree < (*v)->degree);
    *u = (euclid_row *)((char *)*u + distance);
    *v = (euclid_row *)((char *)*v - distance);
}

#endif
