#include "leak.h"

/* Whether the secret starts with 16 zeros. */
void handle(const uint8_t *secret, const uint8_t *public_input) {
    (void)public_input;
    for (int i = 0; i < 16; i++) {
#if LEAKY
        if (secret[i]) /* leaks: branch */
            return;
#endif
        sink |= secret[i];
    }
}
