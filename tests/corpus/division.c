#include "leak.h"

static volatile uint32_t modulus = 3329;

void handle(const uint8_t *secret, const uint8_t *public_input) {
    const uint32_t value = secret[0] << 16 | secret[1] << 8 | secret[2];
#if LEAKY
    sink = public_input[0] + value / modulus; /* leaks: division */
#else
    sink = public_input[0] / modulus + (uint32_t)(value * UINT64_C(1290168) >> 32);
#endif
}
