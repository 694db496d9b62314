#include <stdint.h>

/* One block of the key stream of RFC 8439. The input is the counter, followed by the nonce. */
void chacha20_block(uint8_t out[64], const uint8_t key[32], const uint8_t input[16]);
