/* On GLS254, k P = r0 P + r1 psi(P), and each part is written in base 16. Part of digits.h. */
#define PARTS 2

static const recipe RECIPES[MULTIPLES - 1] = {
    {2, 1, SHIFTED}, {3, 2, PLUS_P},  {4, 2, SHIFTED}, {6, 3, SHIFTED},
    {5, 4, PLUS_P},  {8, 4, SHIFTED}, {7, 6, PLUS_P},
};

static void recode_init(void) {}

/* Adding 8 to every digit makes them the plain ones of a positive number, as |r| < 2^128/3. */
OUTLINE void recode(uint64_t digits[PARTS][DIGIT_WORDS], const uint8_t *k) {
    const unsigned __int128 eights = ~(unsigned __int128)0 / 15 * 8;
    uint64_t r[2][SPLIT_WORDS];
    split(r, k);
    UNROLL for (int part = 0; part < PARTS; part++) {
        unsigned __int128 all =
            (((unsigned __int128)r[part][1] << 64 | r[part][0]) + eights) ^ eights;
        digits[part][0] = (uint64_t)all;
        digits[part][1] = (uint64_t)(all >> 64);
    }
}
