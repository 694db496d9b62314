/* F2[z] modulo f = z^233 + z^74 + 1 (FIPS 186-4, appendix D.1.3). */
#ifndef F233_H
#define F233_H

#include "clmul.h"

#define GF_DEGREE 233

/* The exponents of f - z^233. */
#define GF_TAIL_EXPONENTS 0, 74

/* r = c modulo f, from eight words to four.
 *
 * z^256 = z^23 + z^97. So a block h, once moved down by four words, becomes h << 23 there,
 * h >> 41 and h << 33 one word higher, and h >> 31 two words higher. Block 3 spills into block 2,
 * which therefore goes last. */
ALWAYS_INLINE void gf_reduce(block r[2], const block c[4]) {
    const block zero = {0, 0};
    block from3 = c[3] >> 41 ^ c[3] << 33;
    block top = c[2] ^ c[3] >> 31 ^ block_straddle(from3, zero);
    block from2 = top >> 41 ^ top << 33;
    r[0] = c[0] ^ top << 23 ^ block_straddle(zero, from2);
    r[1] = c[1] ^ c[3] << 23 ^ top >> 31 ^ block_straddle(from2, from3);
}

#endif
