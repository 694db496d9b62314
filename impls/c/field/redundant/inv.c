/* Inversion by Itoh and Tsujii's method, with no table (section 5.5).
 *
 * 1/a = conj(a)/N, where the norm N = a conj(a) lies in F(2^m). There 1/N = b(m - 1)^2, where
 * b(i) = N^(2^i - 1), and b(i + j) = b(i)^(2^j) b(j) follows an addition chain to m - 1. */
#include "../field.h"
#include "quadratic.h"

static const int CHAIN[] = GF_CHAIN;
enum { LINKS = sizeof CHAIN / sizeof *CHAIN };

/* r = a^(2^times), for a in F(2^m). Lane 1 is left to hold anything until the end, so this takes
 * half the word squares of gf_sqr_times, and no shuffle before them. */
static void base_sqr_times(gf r, const gf a, int times) {
    gf power;
    gf_copy(power, a);
    for (int n = 0; n < times; n++) {
        block c[2 * GF_BLOCKS];
        UNROLL for (int i = 0; i < GF_BLOCKS; i++) {
            c[2 * i] = clmul_square(power[i], 0);
            c[2 * i + 1] = block_straddle(c[2 * i], c[2 * i]);
        }
        gf_reduce(power, c);
    }
    UNROLL for (int i = 0; i < GF_BLOCKS; i++) {
        r[i] = power[i] & (block){UINT64_MAX, 0};
    }
}

void gf_inv(gf r, const gf a) {
    gf conjugate, b[LINKS]; /* b[i] is b(CHAIN[i]) */
    gf_conjugate(conjugate, a);
    gf_mul(b[0], a, conjugate);

    for (int i = 1; i < LINKS; i++) {
        int step = CHAIN[i] - CHAIN[i - 1], earlier = i - 1;
        while (CHAIN[earlier] != step) {
            earlier--;
        }
        base_sqr_times(b[i], b[i - 1], step);
        gf_mul(b[i], b[i], b[earlier]);
    }

    gf_sqr(r, b[LINKS - 1]);
    gf_mul(r, r, conjugate);
}
