/* crrl's raw multiplication alone, in its own encodings. */
#include <string.h>

#include "crrl.h"

/* A scalar below n, and the generator. */
int lb_prepare(uint8_t *secret, uint8_t *public_input, int group) {
    static const char generator[] =
        "\x75\x86\x6b\x32\x20\x2f\x41\xb6\x94\x98\xe2\x9a\xf7\xb9\x7c\x65\x10\xd0\x6d\xf6\x0f\x45"
        "\x32\x39\x5e\x91\xe3\xb2\x2c\xf6\xc6\x14\x96\xc8\x3d\x02\x04\xca\xad\x5f\xf1\x00\x43\xa0"
        "\xad\x22\x35\x76\x5a\x34\x07\x9e\x1e\x4c\x6e\x20\x6d\xca\x81\x23\x6a\xa6\x69\x4f";
    (void)group;
    secret[31] &= 0x1f;
    memcpy(public_input, generator, 64);
    return 0;
}

int lb_custom(uint8_t *out, const uint8_t *secret, const uint8_t *public_input) {
    return crrl_raw(out, secret, public_input, DIMENSIONS);
}
