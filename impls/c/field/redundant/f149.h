/* F(4^149), over F2[z] modulo the 69-term factor f of g = z^192 + z^19 + 1. */
#ifndef F149_H
#define F149_H

#define GF_BASE_DEGREE 149

/* g = z^192 + z^A + z^B */
#define GF_TRINOMIAL_A 19
#define GF_TRINOMIAL_B 0

/* f, lowest word first, and g/f. */
#define GF_MODULUS {0x806b0fe814879e0f, 0x0ea69e085c6b68db, 0x000000000024be02}
#define GF_COFACTOR 0x90b3718d533

/* The shortest addition chain for m - 1 of section 5.5. */
#define GF_CHAIN {1, 2, 4, 8, 16, 32, 33, 66, 74, 148}

#include "quadratic.h"

#endif
