/* A scalar as PARTS strings of DIGITS digits. A digit is four bits in two's complement, from -8 to
 * 7, and stands for a multiple of the point. Every function is constant-time. */
#ifndef LANES_DIGITS_H
#define LANES_DIGITS_H

#include "split.h"

#define DIGIT_WORDS ((DIGITS + 15) / 16)

/* The multiples for the digits 1 to 8. That for 1 is P, and each other is made from an earlier one,
 * or its negative if `from` is. */
#define MULTIPLES 8
typedef struct {
    int8_t digit, from;
    enum { SHIFTED, PLUS_P, MINUS_P } how;
} recipe;

#if KOBLITZ
#include "digits_tau.h"
#else
#include "digits_binary.h"
#endif

/* Digits for each lane, lowest first. */
typedef struct {
    vec words[PARTS][DIGIT_WORDS];
} lane_digits;

/* Gives a lane the digits from number `first` on, which is public. */
INLINE void digits_to_lane(lane_digits *r, int lane, uint64_t digits[PARTS][DIGIT_WORDS],
                           int first) {
    const int skipped = first / 16, bits = first % 16 * 4;
    UNROLL for (int part = 0; part < PARTS; part++) {
        UNROLL for (int i = 0; i < DIGIT_WORDS; i++) {
            uint64_t low = i + skipped < DIGIT_WORDS ? digits[part][i + skipped] : 0;
            uint64_t high = i + skipped + 1 < DIGIT_WORDS ? digits[part][i + skipped + 1] : 0;
            UNROLL for (int half = 0; half < LANE_WORDS; half++) {
                r->words[part][i][lane * LANE_WORDS + half] = low >> bits | high << 1
                                                                                 << (63 - bits);
            }
        }
    }
}

/* One scalar is cut into runs of SHARE digits, and lane i takes run i. */
#define SHARE ((DIGITS + LANES - 1) / LANES)

INLINE void digits_share_out(lane_digits *r, const uint8_t *k) {
    uint64_t digits[PARTS][DIGIT_WORDS];
    recode(digits, k);
    *r = (lane_digits){0};
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        digits_to_lane(r, lane, digits, lane * SHARE);
    }
}

/* Digit i of each lane, as a number below 16 in every byte. */
INLINE vec digit_at(const lane_digits *digits, int part, int i) {
    return vec_spread(digits->words[part][i / 16] >> i % 16 * 4 & 15);
}

#endif
