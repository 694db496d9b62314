/* F2[z] modulo f = z^283 + z^12 + z^7 + z^5 + 1 (FIPS 186-4, appendix D.1.3). */
#ifndef F283_H
#define F283_H

#define GF_DEGREE 283

/* f - z^283, and so z^283 modulo f: its exponents, and the same as a word. */
#define GF_TAIL_EXPONENTS 0, 5, 7, 12
#define GF_TAIL UINT64_C(0x10a1)

#include "reduce_short_tail.h"

#endif
