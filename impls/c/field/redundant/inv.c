/* Inversion by Itoh and Tsujii's method, with no table (section 5.5).
 *
 * 1/a = conj(a)/N, where the norm N = a conj(a) lies in F(2^m). There 1/N = b(m - 1)^2, where
 * b(i) = N^(2^i - 1), and b(i + j) = b(i)^(2^j) b(j) follows an addition chain to m - 1. */
#include "../field.h"

static const int CHAIN[] = GF_CHAIN;
enum { LINKS = sizeof CHAIN / sizeof *CHAIN };

void gf_inv(gf r, const gf a) {
    gf conjugate, b[LINKS]; /* b[i] is b(CHAIN[i]) */
    gf_conjugate(conjugate, a);
    gf_mul(b[0], a, conjugate);

    for (int i = 1; i < LINKS; i++) {
        int step = CHAIN[i] - CHAIN[i - 1], earlier = i - 1;
        while (CHAIN[earlier] != step) {
            earlier--;
        }
        gf_sqr_times(b[i], b[i - 1], step);
        gf_mul(b[i], b[i], b[earlier]);
    }

    gf_sqr(r, b[LINKS - 1]);
    gf_mul(r, r, conjugate);
}
