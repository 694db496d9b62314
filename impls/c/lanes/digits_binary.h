/* On GLS254, k P = r0 P + r1 psi(P), and each of r0 and r1 is written in base 16. Part of digits.h.
 */
#define STRINGS 2

static const recipe RECIPES[MULTIPLES - 1] = {
    {2, 1, SHIFTED}, {3, 2, PLUS_P},  {4, 2, SHIFTED}, {6, 3, SHIFTED},
    {5, 4, PLUS_P},  {8, 4, SHIFTED}, {7, 6, PLUS_P},
};

static void recode_init(void) {}

/* Adding 8 to every digit makes them the plain ones of a positive number, as |r| < 2^128/3. */
INLINE void recode(digit_string strings[STRINGS], const split_scalars *k) {
    const uint64_t eights = 0x8888888888888888;
    UNROLL for (int i = 0; i < STRINGS; i++) {
        vec low = k->r[i][0] + eights, carry = (k->r[i][0] | ~low) >> 63;
        strings[i] = (digit_string){{low ^ eights, (k->r[i][1] + eights + carry) ^ eights}};
    }
}
