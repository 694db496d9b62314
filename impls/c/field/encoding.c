/* Between elements and bytes, by way of the fully reduced form. */
#include "field.h"

#define WORD(a, i) ((a)[(i) / 2][(i) % 2])

/* r = the form of a with degree below m. The last word holds all the excess, and z^m = GF_TAIL. */
static void normalise(gf r, const gf a) {
    uint64_t excess = WORD(a, GF_WORDS - 1) >> GF_DEGREE % 64;
    gf_copy(r, a);
    WORD(r, GF_WORDS - 1) ^= excess << GF_DEGREE % 64;
    r[0] ^= clmul_sparse((block){excess, 0}, 0, GF_TAIL);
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
    gf least;
    normalise(least, a);
    for (int i = 0; i < GF_BYTES; i++) {
        bytes[GF_BYTES - 1 - i] = (uint8_t)(WORD(least, i / 8) >> 8 * (i % 8));
    }
}

ct_mask gf_is_zero(const gf a) {
    gf least;
    normalise(least, a);
    uint64_t any = 0;
    for (int i = 0; i < GF_WORDS; i++) {
        any |= WORD(least, i);
    }
    return ct_is_zero(any);
}
