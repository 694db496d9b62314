/* F(4^127), over F2[z] modulo f = z^127 + z^63 + 1. Elements are reduced modulo z f alone. */
#define GF_DEGREE 127
#define GF_WORDS 2
#define GF_QUADRATIC 1

#include "words.h"

/* z^128 = z^64 + z. The top bit of a product is 0, and so is every odd bit of a square. */
INLINE gf gf_fold(const vec c[4], int is_square) {
    vec top = c[2] ^ c[3];
    vec doubled = is_square ? c[3] + c[3] : vec_funnel(c[3], top, 1);
    return (gf){{c[0] ^ (top + top), c[1] ^ top ^ doubled}};
}

INLINE gf gf_least(gf a) {
    vec excess = a.w[1] >> 63;
    return (gf){{a.w[0] ^ excess ^ excess << 63, a.w[1] ^ excess << 63}};
}

/* a z^bits, for a constant from 1 to 63. */
#define gf_shift(a, bits)                                                                          \
    ((gf){{(a).w[0] << (bits) ^ ((a).w[1] >> (64 - (bits))) * 2,                                   \
           vec_funnel((a).w[1], (a).w[0], bits) ^ (a).w[1] >> (64 - (bits))}})

/* The even bits of each word in its low half, and the odd ones in its high half. */
INLINE vec vec_unzip(vec a) {
    static const uint64_t movers[] = {0x2222222222222222, 0x0c0c0c0c0c0c0c0c, 0x00f000f000f000f0,
                                      0x0000ff000000ff00, 0x00000000ffff0000};
    UNROLL for (int i = 0; i < 5; i++) {
        vec change = (a ^ a >> (1 << i)) & movers[i];
        a ^= change ^ change << (1 << i);
    }
    return a;
}

/* The square root of each half: its even bits, plus its odd bits times sqrt(z) = z^64 + z^32. */
INLINE gf gf_base_sqrt(gf a) {
    vec low = vec_unzip(a.w[0]), high = vec_unzip(a.w[1]);
    vec even = (low & UINT32_MAX) ^ high << 32, odd = low >> 32 ^ (high & ~(uint64_t)UINT32_MAX);
    return (gf){{even ^ odd << 32, odd ^ odd >> 32}};
}
