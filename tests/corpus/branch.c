#include "leak.h"

void handle(const uint8_t *secret, const uint8_t *public_input) {
    for (int bit = 0; bit < 32; bit++) {
#if LEAKY
        if (secret[bit / 8] >> bit % 8 & 1) /* leaks: branch */
            sink += public_input[0];
#else
        sink += public_input[0] * (secret[bit / 8] >> bit % 8 & 1);
#endif
    }
}
