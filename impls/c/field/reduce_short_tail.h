/* gf_reduce for the NIST pentanomials, whose elements have an odd number W of words.
 *
 * Stopping at a word boundary saves all shifts by bits: z^(64 W) = z^(64 W - m) GF_TAIL fits in one
 * word, so word W + i times that constant falls on words i and i + 1. The last word spills into
 * word W, which therefore goes last. Cost: W sparse products. */
#ifndef REDUCE_SHORT_TAIL_H
#define REDUCE_SHORT_TAIL_H

#include "clmul.h"

/* r = c modulo f, from 2 W words to W. */
ALWAYS_INLINE void gf_reduce(block *r, const block *c) {
    enum { LAST = GF_DEGREE / 128 }; /* The block of words W - 1 and W. */
    const uint64_t fold = GF_TAIL << (64 - GF_DEGREE % 64);
    const block zero = {0, 0};
    block low[LAST + 1], below = zero, aligned = zero;
    UNROLL for (int i = 0; i < LAST; i++) {
        block straddling = clmul_sparse(c[LAST + 1 + i], 0, fold);
        low[i] = c[i] ^ aligned ^ block_straddle(below, straddling);
        aligned = clmul_sparse(c[LAST + 1 + i], 1, fold);
        below = straddling;
    }
    block top = c[LAST] ^ aligned;
    low[0] ^= clmul_sparse(top, 1, fold);
    low[LAST] = (top & (block){UINT64_MAX, 0}) ^ block_straddle(below, zero);
    UNROLL for (int i = 0; i <= LAST; i++) {
        r[i] = low[i];
    }
}

#endif
