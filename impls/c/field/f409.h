/* F2[z] modulo f = z^409 + z^87 + 1 (FIPS 186-4, appendix D.1.3). */
#ifndef F409_H
#define F409_H

#include "clmul.h"

#define GF_DEGREE 409

/* The exponents of f - z^409. */
#define GF_TAIL_EXPONENTS 0, 87

/* r = c modulo f, from fourteen words to seven.
 *
 * z^448 = z^39 + z^126. So a block h, once moved down by seven words, becomes h << 39 there,
 * h >> 25 and h << 62 one word higher, and h >> 2 two words higher. Block 6 spills into words 7 and
 * 8, which therefore go last. */
ALWAYS_INLINE void gf_reduce(block r[4], const block c[7]) {
    const block zero = {0, 0}, low_word = {UINT64_MAX, 0};
    block h6 = c[6], h5 = c[5];
    block h4 = c[4] ^ block_straddle(h6 >> 2, zero);
    block at5 = h6 << 39 ^ h5 >> 2; /* What falls on words 5 and 6. */
    block top = c[3] ^ h6 >> 25 ^ h6 << 62 ^ block_straddle(at5, h6 >> 2);
    block h3 = top & ~low_word;
    block at3 = h5 << 39 ^ h4 >> 2, at1 = h4 << 39 ^ h3 >> 2;
    r[0] = c[0] ^ h3 >> 25 ^ h3 << 62 ^ block_straddle(h3 << 39, at1);
    r[1] = c[1] ^ h4 >> 25 ^ h4 << 62 ^ block_straddle(at1, at3);
    r[2] = c[2] ^ h5 >> 25 ^ h5 << 62 ^ block_straddle(at3, at5);
    r[3] = top & low_word;
}

#endif
