/* All that Ladderboard needs. The manifest's `bytes` gives the size of each buffer. If random
 * bytes are no valid input for your function, define lb_prepare too, and make them one. */
#include "chacha20.h"

#include <ladderboard.h>

int lb_custom(uint8_t *out, const uint8_t *secret, const uint8_t *public_input) {
    chacha20_block(out, secret, public_input);
    return 0;
}
