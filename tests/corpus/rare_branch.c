#include "leak.h"

void handle(const uint8_t *secret, const uint8_t *public_input) {
    const uint32_t distance = (secret[0] << 16 | secret[1] << 8 | secret[2]) ^ 0x5ec2e7;
#if LEAKY
    if (distance == 0) /* leaks: branch */
        sink += public_input[0];
#else
    sink += public_input[0] * ((distance - 1) >> 31);
#endif
}
