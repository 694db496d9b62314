/* The back end of clmul.h for any processor. It has no table and no branch on data, so it is
 * constant-time wherever a 32 x 32 -> 64-bit integer multiplication is. */
#ifndef CLMUL_PORTABLE_H
#define CLMUL_PORTABLE_H

/* An integer product is a carry-less one if the carries have room to fall into. Split each operand
 * into four parts that keep every fourth bit. A column in the product of two parts sums at most 8
 * bits, so its count fits below the next column, and its lowest bit is the XOR that we want.
 * Cost: 16 integer multiplications. */
static inline uint64_t clmul32(uint32_t a, uint32_t b) {
    const uint64_t comb = 0x1111111111111111;
    uint64_t product = 0;
    UNROLL for (int column = 0; column < 4; column++) {
        uint64_t sum = 0;
        UNROLL for (int i = 0; i < 4; i++) {
            sum ^= (a & comb << i) * (b & comb << ((column - i) & 3));
        }
        product |= sum & comb << column;
    }
    return product;
}

/* One step of Karatsuba: 3 half-size products. */
static inline block clmul(block a, block b, int lane) {
    uint32_t a0 = (uint32_t)a[lane], a1 = (uint32_t)(a[lane] >> 32);
    uint32_t b0 = (uint32_t)b[lane], b1 = (uint32_t)(b[lane] >> 32);
    uint64_t low = clmul32(a0, b0), high = clmul32(a1, b1);
    uint64_t middle = clmul32(a0 ^ a1, b0 ^ b1) ^ low ^ high;
    return (block){low ^ middle << 32, high ^ middle >> 32};
}

/* Cross terms cancel in characteristic 2, so squaring moves bit i to bit 2i. */
ALWAYS_INLINE block clmul_square(block a, int lane) {
    block r = {a[lane] & 0xffffffff, a[lane] >> 32};
    r = (r | r << 16) & 0x0000ffff0000ffff;
    r = (r | r << 8) & 0x00ff00ff00ff00ff;
    r = (r | r << 4) & 0x0f0f0f0f0f0f0f0f;
    r = (r | r << 2) & 0x3333333333333333;
    return (r | r << 1) & 0x5555555555555555;
}

/* One shifted copy for each set bit. The right shift is split so that it is defined for bit 0. */
ALWAYS_INLINE block clmul_sparse(block a, int lane, uint64_t sparse) {
    uint64_t low = 0, high = 0;
    UNROLL for (int terms = __builtin_popcountll(sparse); terms > 0; terms--) {
        int bit = __builtin_ctzll(sparse);
        low ^= a[lane] << bit;
        high ^= a[lane] >> 1 >> (63 - bit);
        sparse &= sparse - 1;
    }
    return (block){low, high};
}

#endif
