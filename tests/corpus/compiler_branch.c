#include "leak.h"

uint32_t values[8];

/* The source has no branch on the secret. clang sees that the mask has two values, and makes one.
 */
void handle(const uint8_t *secret, const uint8_t *public_input) {
    (void)public_input;
    for (int i = 0; i < 8; i++) {
        uint32_t mask = -(uint32_t)(secret[i] < 100);
#if !LEAKY
        __asm__("" : "+r"(mask));
#endif
        sink = values[i] & mask; /* leaks: branch */
    }
}
