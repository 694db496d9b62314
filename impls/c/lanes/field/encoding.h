/* One lane to and from big-endian bytes. In a quadratic field, a1 comes before a0. */
#ifndef LANES_ENCODING_H
#define LANES_ENCODING_H

#include <string.h>

#include "field.h"

#define BASE_BYTES (LB_ELEMENT_BYTES / LANE_WORDS)

/* Word i of a number of `size` >= 8 bytes. A short last word is read with its neighbour. */
INLINE uint64_t read_word(const uint8_t *bytes, int size, int i) {
    int start = size - 8 * (i + 1), missing = start < 0 ? -start : 0;
    uint64_t word;
    memcpy(&word, bytes + start + missing, 8);
    return __builtin_bswap64(word) >> 8 * missing;
}

INLINE void gf_read_lane(gf *r, int lane, const uint8_t *bytes) {
    UNROLL for (int half = 0; half < LANE_WORDS; half++) {
        const uint8_t *number = bytes + (LANE_WORDS - 1 - half) * BASE_BYTES;
        UNROLL for (int i = 0; i < GF_WORDS; i++) {
            r->w[i][lane * LANE_WORDS + half] = read_word(number, BASE_BYTES, i);
        }
    }
}

/* a is a result of gf_least. A short last word goes first, and its neighbour covers its excess. */
INLINE void gf_write_lane(uint8_t *bytes, const gf *a, int lane) {
    UNROLL for (int half = 0; half < LANE_WORDS; half++) {
        uint8_t *number = bytes + (LANE_WORDS - 1 - half) * BASE_BYTES;
        UNROLL for (int i = GF_WORDS - 1; i >= 0; i--) {
            int start = BASE_BYTES - 8 * (i + 1), missing = start < 0 ? -start : 0;
            uint64_t word = __builtin_bswap64(a->w[i][lane * LANE_WORDS + half] << 8 * missing);
            memcpy(number + start + missing, &word, 8);
        }
    }
}

#endif
