/* Integers modulo p = 2^255 - 19, in five limbs of 51 bits. A limb may exceed that by three bits.
 */
#include <stdint.h>

#define LIMB ((UINT64_C(1) << 51) - 1)

typedef struct {
    uint64_t limb[5];
} element;

static element add(element a, element b) {
    for (int i = 0; i < 5; i++)
        a.limb[i] += b.limb[i];
    return a;
}

/* Adds 2p, so b must be a product or freshly decoded. */
static element sub(element a, element b) {
    for (int i = 0; i < 5; i++)
        a.limb[i] += 2 * (LIMB - (i == 0) * 18) - b.limb[i];
    return a;
}

static element mul(element a, element b) {
    element product;
    unsigned __int128 sum = 0;
    for (int i = 0; i < 5; i++, sum >>= 51) {
        for (int j = 0; j < 5; j++)
            sum += (unsigned __int128)a.limb[j] * (j <= i ? b.limb[i - j] : 19 * b.limb[5 + i - j]);
        product.limb[i] = sum & LIMB;
    }
    sum = 19 * sum + product.limb[0];
    product.limb[0] = sum & LIMB;
    product.limb[1] += sum >> 51;
    return product;
}

/* a^(p - 2). Only bits 2 and 4 of that exponent are zero. */
static element invert(element a) {
    element power = a;
    for (int bit = 253; bit >= 0; bit--) {
        power = mul(power, power);
        if (bit != 2 && bit != 4)
            power = mul(power, a);
    }
    return power;
}

static void swap_if(uint64_t mask, element *a, element *b) {
    for (int i = 0; i < 5; i++) {
        uint64_t difference = mask & (a->limb[i] ^ b->limb[i]);
        a->limb[i] ^= difference;
        b->limb[i] ^= difference;
    }
}

static element decode(const unsigned char *bytes) {
    element a = {{0}};
    for (int bit = 0; bit < 255; bit++)
        a.limb[bit / 51] |= (uint64_t)(bytes[bit / 8] >> bit % 8 & 1) << bit % 51;
    return a;
}

/* Of a product, which is below 2p. It is p or more just if adding 19 carries into bit 255. */
static void encode(unsigned char *bytes, element a) {
    uint64_t carry = 19;
    for (int i = 0; i < 5; i++)
        carry = (a.limb[i] + carry) >> 51;
    carry *= 19;
    for (int i = 0; i < 5; i++, carry >>= 51)
        a.limb[i] = (carry += a.limb[i]) & LIMB;
    for (int i = 0; i < 32; i++)
        bytes[i] = 0;
    for (int bit = 0; bit < 255; bit++)
        bytes[bit / 8] |= (a.limb[bit / 51] >> bit % 51 & 1) << bit % 8;
}
