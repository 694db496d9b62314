/* Between elements and bytes, by way of the fully reduced form. */
#include "words.h"

void gf_decode(gf r, const uint8_t *bytes) {
    uint64_t words[GF_WORDS] = {0};
    for (int i = 0; i < GF_BYTES; i++) {
        words[i / 8] |= (uint64_t)bytes[GF_BYTES - 1 - i] << 8 * (i % 8);
    }
    gf_from_words(r, words);
}

void gf_encode(uint8_t *bytes, const gf a) {
    uint64_t words[GF_WORDS];
    gf_to_words(words, a);
    for (int i = 0; i < GF_BYTES; i++) {
        bytes[GF_BYTES - 1 - i] = (uint8_t)(words[i / 8] >> 8 * (i % 8));
    }
}

ct_mask gf_is_zero(const gf a) {
    uint64_t words[GF_WORDS], any = 0;
    gf_to_words(words, a);
    UNROLL for (int i = 0; i < GF_WORDS; i++) {
        any |= words[i];
    }
    return ct_is_zero(any);
}
