/* Many squarings at once. They are a linear map over F2, which GFNI applies to every lane in
 * constant time, as a matrix of 8 x 8 blocks. Without GFNI they are done one by one. */
#ifndef LANES_POWER_H
#define LANES_POWER_H

#include <string.h>

#include "field.h"

OUTLINE void square_repeatedly(gf *a, int times) {
    gf power = *a;
    for (int i = 0; i < times; i++) {
        power = gf_base_sqr(power);
    }
    *a = power;
}

#if defined(__GFNI__) && defined(__AVX512VBMI__)

/* Matrix i squares MATRIX_POWER(i) times. Those are the longest runs of the inversion. */
#define MATRICES 4
#define MATRIX_POWER(i) ((GF_DEGREE - 1) >> ((i) + 1))
#define MATRIX_BYTES (GF_DEGREE == 283 ? 36 : 8 * GF_WORDS)

/* blocks[i][j] takes byte i of an element to byte j of its power. */
typedef struct {
    _Alignas(64) uint64_t blocks[MATRIX_BYTES][8 * GF_WORDS];
} matrix;

static matrix matrices[MATRICES];

/* GFNI finds bit r of a result by the parity of the operand and byte 7 - r of the block. */
static void power_init(void) {
    for (int i = 0; i < MATRICES; i++) {
        for (int from = 0; from < 8 * MATRIX_BYTES; from++) {
            gf image = {0};
            image.w[from / 64][0] = UINT64_C(1) << from % 64;
            square_repeatedly(&image, MATRIX_POWER(i));
            for (int to = 0; to < 64 * GF_WORDS; to++) {
                uint64_t bit = image.w[to / 64][0] >> to % 64 & 1;
                matrices[i].blocks[from / 8][to / 8] |= bit << (8 * (7 - to % 8) + from % 8);
            }
        }
    }
}

/* Byte j of word i goes to byte i of word j. */
INLINE __m512i transposed(__m512i a) {
    const __v8du rows = {0, 1, 2, 3, 4, 5, 6, 7};
    return _mm512_permutexvar_epi8((__m512i)(rows * 0x0101010101010101 + 0x3830282018100800), a);
}

/* Transposed, a word holds the same byte of every lane, and all of them take the same block. Cost:
 * 8 n^2 GFNI instructions for n words. */
OUTLINE void matrix_apply(gf *a, const matrix *m) {
    _Alignas(64) uint64_t bytes[8 * GF_WORDS];
    __m512i sums[GF_WORDS];
    UNROLL for (int j = 0; j < GF_WORDS; j++) {
        __m512i word = sums[j] = _mm512_setzero_si512();
        memcpy(&word, &a->w[j], sizeof(vec));
        _mm512_store_si512(bytes + 8 * j, transposed(word));
    }
    _Pragma("GCC unroll 4") for (int i = 0; i < MATRIX_BYTES; i++) {
        __m512i byte = _mm512_set1_epi64((long long)bytes[i]);
        UNROLL for (int j = 0; j < GF_WORDS; j++) {
            sums[j] ^=
                _mm512_gf2p8affine_epi64_epi8(byte, _mm512_load_si512(m->blocks[i] + 8 * j), 0);
        }
    }
    UNROLL for (int j = 0; j < GF_WORDS; j++) {
        __m512i word = transposed(sums[j]);
        memcpy(&a->w[j], &word, sizeof(vec));
    }
}

/* Does gf_base_sqr to a, a public number of times. */
INLINE void gf_base_sqr_times(gf *a, int times) {
    for (int i = 0; i < MATRICES; i++) {
        for (; times >= MATRIX_POWER(i); times -= MATRIX_POWER(i)) {
            matrix_apply(a, &matrices[i]);
        }
    }
    square_repeatedly(a, times);
}

#else

static void power_init(void) {}

INLINE void gf_base_sqr_times(gf *a, int times) {
    square_repeatedly(a, times);
}

#endif
#endif
