/* F2[z] modulo f = z^571 + z^10 + z^5 + z^2 + 1 (FIPS 186-4, appendix D.1.3). */
#ifndef F571_H
#define F571_H

#define GF_DEGREE 571

/* f - z^571, and so z^571 modulo f: its exponents, and the same as a word. */
#define GF_TAIL_EXPONENTS 0, 2, 5, 10
#define GF_TAIL UINT64_C(0x425)

#include "reduce_short_tail.h"

#endif
