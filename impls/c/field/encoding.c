/* Between elements and bytes, by way of the fully reduced form. */
#include "field.h"

/* r = the form of a with degree below m. The last word holds all the excess, and in each field that
 * times a term of f - z^m still fits in one word. */
ALWAYS_INLINE void normalise(uint64_t r[GF_WORDS], const gf a) {
    static const int exponents[] = {GF_TAIL_EXPONENTS};
    UNROLL for (int i = 0; i < GF_WORDS; i++) {
        r[i] = a[i / 2][i % 2];
    }
    uint64_t excess = r[GF_WORDS - 1] >> GF_DEGREE % 64;
    r[GF_WORDS - 1] ^= excess << GF_DEGREE % 64;
    UNROLL for (size_t i = 0; i < sizeof exponents / sizeof *exponents; i++) {
        r[exponents[i] / 64] ^= excess << exponents[i] % 64;
    }
}

void gf_decode(gf r, const uint8_t *bytes) {
    uint64_t words[2 * GF_BLOCKS] = {0};
    for (int i = 0; i < GF_BYTES; i++) {
        words[i / 8] |= (uint64_t)bytes[GF_BYTES - 1 - i] << 8 * (i % 8);
    }
    for (int i = 0; i < GF_BLOCKS; i++) {
        r[i] = (block){words[2 * i], words[2 * i + 1]};
    }
}

void gf_encode(uint8_t *bytes, const gf a) {
    uint64_t least[GF_WORDS];
    normalise(least, a);
    for (int i = 0; i < GF_BYTES; i++) {
        bytes[GF_BYTES - 1 - i] = (uint8_t)(least[i / 8] >> 8 * (i % 8));
    }
}

ct_mask gf_is_zero(const gf a) {
    uint64_t least[GF_WORDS];
    normalise(least, a);
    uint64_t any = 0;
    for (int i = 0; i < GF_WORDS; i++) {
        any |= least[i];
    }
    return ct_is_zero(any);
}
