/* On GLS254, k P = r0 P + r1 psi(P), and each of r0 and r1 is written in base 16. The digit u
 * stands for 2 u - 15, so none is 0. Part of digits.h. */
#define STRINGS 2

#define ZERO_DIGITS 0
#define NEGATIVE_DIGITS 0x00ff
#define DIGITS_OF_MULTIPLE(i) (0x100 << (i) | 0x80 >> (i))

static void recode_init(void) {}

/* r is odd and |r| < 2^128, so its digits are the plain ones of (r - 1)/2 + 2^127. */
INLINE void recode(digit_string strings[STRINGS], const split_scalars *k) {
    UNROLL for (int i = 0; i < STRINGS; i++) {
        const vec *r = k->r[i];
        strings[i] = (digit_string){{vec_funnel(r[1], r[0], 63), vec_funnel(~r[2], r[1], 63)}};
    }
}
