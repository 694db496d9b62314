/* F(4^163), over F2[z] modulo the 87-term factor f of g = z^192 + z^3 + z^2. */
#ifndef F163_H
#define F163_H

#define GF_BASE_DEGREE 163

/* g = z^192 + z^A + z^B */
#define GF_TRINOMIAL_A 3
#define GF_TRINOMIAL_B 2

/* f, lowest word first, and g/f. */
#define GF_MODULUS {0x60afde56e49f2bbb, 0x933a134f521a7b23, 0x0000000b9c58c47a}
#define GF_COFACTOR 0x2c2f9ca4

/* The shortest addition chain for m - 1 of section 5.5. */
#define GF_CHAIN {1, 2, 4, 5, 10, 20, 40, 80, 81, 162}

#include "quadratic.h"

#endif
