/* Between elements and bytes, by way of the fully reduced form. */
#include "../field.h"
#include "base.h"

static uint64_t load_word(const uint8_t *bytes) {
    uint64_t word = 0;
    UNROLL for (int i = 0; i < 8; i++) {
        word |= (uint64_t)bytes[7 - i] << 8 * i;
    }
    return word;
}

static void store_word(uint8_t *bytes, uint64_t word) {
    UNROLL for (int i = 0; i < 8; i++) {
        bytes[7 - i] = (uint8_t)(word >> 8 * i);
    }
}

void gf_decode(gf r, const uint8_t *bytes) {
    r[1] = (block){load_word(bytes + 16), load_word(bytes)};
    r[0] = (block){load_word(bytes + 24), load_word(bytes + 8)};
}

void gf_encode(uint8_t *bytes, const gf a) {
    for (int half = 1; half >= 0; half--, bytes += 16) {
        block least = base_normalise(gf_half(a, half));
        store_word(bytes, least[1]);
        store_word(bytes + 8, least[0]);
    }
}

ct_mask gf_is_zero(const gf a) {
    block any = base_normalise(gf_half(a, 0)) | base_normalise(gf_half(a, 1));
    return ct_is_zero(any[0] | any[1]);
}
