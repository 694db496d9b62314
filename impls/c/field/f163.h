/* F2[z] modulo f = z^163 + z^7 + z^6 + z^3 + 1 (FIPS 186-4, appendix D.1.3). */
#ifndef F163_H
#define F163_H

#define GF_DEGREE 163

/* f - z^163, and so z^163 modulo f: its exponents, and the same as a word. */
#define GF_TAIL_EXPONENTS 0, 3, 6, 7
#define GF_TAIL UINT64_C(0xc9)

#include "reduce_short_tail.h"

#endif
