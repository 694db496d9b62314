/* F2[z] modulo f = z^283 + z^12 + z^7 + z^5 + 1 (FIPS 186-4, appendix D.1.3). */
#ifndef F283_H
#define F283_H

#include "clmul.h"

#define GF_DEGREE 283

/* f - z^283, and so z^283 modulo f. */
#define GF_TAIL UINT64_C(0x10a1)

/* r = c modulo f, from ten words to five.
 *
 * Stopping at a word boundary saves all shifts by bits: z^320 = z^37 GF_TAIL fits in one word, so
 * word 5 + i times that constant falls on words i and i + 1. Word 9 spills into word 5, which
 * therefore goes last. Cost: 5 sparse products. */
ALWAYS_INLINE void gf_reduce(block r[3], const block c[5]) {
    const uint64_t z320 = GF_TAIL << 37;
    const block zero = {0, 0};
    block from6 = clmul_sparse(c[3], 0, z320), from7 = clmul_sparse(c[3], 1, z320);
    block from8 = clmul_sparse(c[4], 0, z320), from9 = clmul_sparse(c[4], 1, z320);
    block top = c[2] ^ from9;
    r[0] = c[0] ^ block_straddle(zero, from6) ^ clmul_sparse(top, 1, z320);
    r[1] = c[1] ^ block_straddle(from6, from8) ^ from7;
    r[2] = (top & (block){UINT64_MAX, 0}) ^ block_straddle(from8, zero);
}

#endif
