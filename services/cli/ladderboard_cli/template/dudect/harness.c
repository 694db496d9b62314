/* An ordinary dudect harness: is the right tag compared as fast as a random one? */
#include <string.h>

#define DUDECT_IMPLEMENTATION
#include "dudect.h"

#define TAG_BYTES 64

static uint8_t right_tag[TAG_BYTES];

static uint8_t tags_differ(const uint8_t *a, const uint8_t *b) {
    unsigned difference = 0;
    for (size_t i = 0; i < TAG_BYTES; i++)
        difference |= a[i] ^ b[i];
    return (difference + 255) >> 8;
}

uint8_t do_one_computation(uint8_t *data) {
    return tags_differ(data, right_tag);
}

void prepare_inputs(dudect_config_t *config, uint8_t *input_data, uint8_t *classes) {
    randombytes(input_data, config->number_measurements * config->chunk_size);
    for (size_t i = 0; i < config->number_measurements; i++) {
        classes[i] = randombit();
        if (classes[i] == 0)
            memcpy(input_data + i * config->chunk_size, right_tag, TAG_BYTES);
    }
}

int main(void) {
    dudect_config_t config = {.chunk_size = TAG_BYTES, .number_measurements = 10000};
    dudect_ctx_t context;
    randombytes(right_tag, TAG_BYTES);
    dudect_init(&context, &config);
    while (dudect_main(&context) == DUDECT_NO_LEAKAGE_EVIDENCE_YET)
        continue;
    dudect_free(&context);
    return 1;
}
