/* The paper's Karatsuba: two levels of halving, and Algorithm 4 for the nine products of quarters.
 *
 *   a b = A1 B1 X^2 + [(A1 + A0)(B1 + B0) + A1 B1 + A0 B0] X + A0 B0 */
#include "../comb_windows.h"

#define QUARTER ((GF_DEGREE + 3) / 4)

typedef void multiplier(uint64_t *c, const uint64_t *a, const uint64_t *b);

/* a = high X + low, with X = z^half, and sum = high + low. */
ALWAYS_INLINE void split(uint64_t *low, uint64_t *high, uint64_t *sum, const uint64_t *a,
                         int half) {
    poly_copy(low, a, WORDS_FOR(half));
    poly_truncate(low, half);
    EACH_WORD for (int i = 0; i < WORDS_FOR(half); i++) {
        high[i] = poly_word_at(a, WORDS_FOR(2 * half), half + 64 * i);
        sum[i] = high[i] ^ low[i];
    }
}

/* c = a b, where both have degree below 2 half, and `multiply` takes their halves. */
ALWAYS_INLINE void karatsuba(uint64_t *c, const uint64_t *a, const uint64_t *b, int half,
                             multiplier *multiply) {
    uint64_t a0[GF_WORDS], a1[GF_WORDS], a_sum[GF_WORDS];
    uint64_t b0[GF_WORDS], b1[GF_WORDS], b_sum[GF_WORDS];
    split(a0, a1, a_sum, a, half);
    split(b0, b1, b_sum, b, half);

    uint64_t low[GF_WORDS], high[GF_WORDS], middle[GF_WORDS], sum[2 * GF_WORDS] = {0};
    multiply(low, a0, b0);
    multiply(high, a1, b1);
    multiply(middle, a_sum, b_sum);

    const int words = WORDS_FOR(4 * half - 1);
    EACH_WORD for (int i = 0; i < WORDS_FOR(2 * half - 1); i++) {
        poly_add_word(sum, words, low[i], 64 * i);
        poly_add_word(sum, words, middle[i] ^ high[i] ^ low[i], 64 * i + half);
        poly_add_word(sum, words, high[i], 64 * i + 2 * half);
    }
    poly_copy(c, sum, words);
}

static void multiply_quarters(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    comb_windows(c, a, b, QUARTER);
}

static void multiply_halves(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    karatsuba(c, a, b, QUARTER, multiply_quarters);
}

void gf_mul(gf r, const gf x, const gf y) {
    uint64_t a[GF_WORDS], b[GF_WORDS], c[2 * GF_WORDS];
    gf_to_words(a, x);
    gf_to_words(b, y);
    karatsuba(c, a, b, 2 * QUARTER, multiply_halves);
    poly_reduce(r, c);
}
