#include "leak.h"

static volatile uint8_t table[16] = {6, 11, 5, 4, 2, 14, 7, 10, 9, 13, 15, 12, 3, 1, 0, 8};

void handle(const uint8_t *secret, const uint8_t *public_input) {
    (void)public_input;
    const uint32_t index = secret[0] & 15;
#if LEAKY
    sink = table[index]; /* leaks: address */
#else
    for (uint32_t i = 0; i < 16; i++)
        sink ^= table[i] * (((i ^ index) - 1) >> 31);
#endif
}
