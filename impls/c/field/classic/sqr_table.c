/* Algorithm 7: squaring by a table that puts a zero between the bits of a byte. */
#include "polynomial.h"

/* Step 1. Two more bits of the byte give four more of the entry: 0, 1, 4 or 5. */
#define BITS_2(high) 16 * (high), 16 * (high) + 1, 16 * (high) + 4, 16 * (high) + 5
#define BITS_4(high)                                                                               \
    BITS_2(16 * (high)), BITS_2(16 * (high) + 1), BITS_2(16 * (high) + 4), BITS_2(16 * (high) + 5)
#define BITS_6(high)                                                                               \
    BITS_4(16 * (high)), BITS_4(16 * (high) + 1), BITS_4(16 * (high) + 4), BITS_4(16 * (high) + 5)
static const uint16_t SPREAD[256] = {BITS_6(0), BITS_6(1), BITS_6(4), BITS_6(5)};

void gf_sqr(gf r, const gf x) {
    uint64_t a[GF_WORDS], c[PRODUCT_WORDS] = {0};
    gf_to_words(a, x);

    /* Step 2. */
    EACH_WORD for (int i = 0; i < PRODUCT_WORDS; i++) {
        UNROLL for (int byte = 0; byte < 4; byte++) {
            if (4 * i + byte < GF_BYTES) {
                c[i] |= (uint64_t)SPREAD[a[i / 2] >> (32 * (i % 2) + 8 * byte) & 255] << 16 * byte;
            }
        }
    }
    poly_reduce(r, c);
}

void gf_sqr_times(gf r, const gf a, int times) {
    gf_copy(r, a);
    for (int i = 0; i < times; i++) {
        gf_sqr(r, r);
    }
}
