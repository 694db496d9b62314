/* Between elements and bytes, by way of the fully reduced form. */
#include "../field.h"
#include "quadratic.h"

#define HALF_BYTES (GF_BYTES / 2)

/* r = a modulo f, by multiplying and adding (section 4.1). With h = g/f, the quotient of a by f is
 * that of a h by g. It is the part of a h above z^192, to which only the top word of a reaches. */
static void normalise(gf r, const gf a) {
    static const uint64_t f[GF_BLOCKS] = GF_MODULUS;
    const block h = {GF_COFACTOR, GF_COFACTOR};
    block quotient = {clmul(a[2], h, 0)[1], clmul(a[2], h, 1)[1]}, carry = {0, 0};
    UNROLL for (int i = 0; i < GF_BLOCKS; i++) {
        block word = {f[i], f[i]};
        block c0 = clmul(quotient, word, 0), c1 = clmul(quotient, word, 1);
        r[i] = a[i] ^ carry ^ (block){c0[0], c1[0]};
        carry = (block){c0[1], c1[1]};
    }
}

void gf_decode(gf r, const uint8_t *bytes) {
    UNROLL for (int i = 0; i < GF_BLOCKS; i++) {
        uint64_t a0 = 0, a1 = 0;
        UNROLL for (int j = 0; j < 8; j++) {
            if (8 * i + j < HALF_BYTES) {
                a0 |= (uint64_t)bytes[GF_BYTES - 1 - (8 * i + j)] << 8 * j;
                a1 |= (uint64_t)bytes[HALF_BYTES - 1 - (8 * i + j)] << 8 * j;
            }
        }
        r[i] = (block){a0, a1};
    }
}

void gf_encode(uint8_t *bytes, const gf a) {
    gf least;
    normalise(least, a);
    for (int i = 0; i < HALF_BYTES; i++) {
        bytes[GF_BYTES - 1 - i] = (uint8_t)(least[i / 8][0] >> 8 * (i % 8));
        bytes[HALF_BYTES - 1 - i] = (uint8_t)(least[i / 8][1] >> 8 * (i % 8));
    }
}

ct_mask gf_is_zero(const gf a) {
    gf least;
    normalise(least, a);
    block any = least[0] | least[1] | least[2];
    return ct_is_zero(any[0] | any[1]);
}
