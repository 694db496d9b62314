#include <ladderboard.h>
#include <sodium.h>

/* This is what chooses the fastest code for the processor. */
int lb_init(void) {
    return sodium_init() < 0;
}

int lb_custom(uint8_t *out, const uint8_t *secret, const uint8_t *public_input) {
    return crypto_scalarmult_curve25519(out, secret, public_input);
}
