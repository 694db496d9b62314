#include "leak.h"

#include <immintrin.h>

uint32_t table[16] = {6, 11, 5, 4, 2, 14, 7, 10, 9, 13, 15, 12, 3, 1, 0, 8};

void handle(const uint8_t *secret, const uint8_t *public_input) {
    (void)public_input;
    /* Only the top lane is secret, so that all of the register must be read to see it. */
    const __m512i indices = _mm512_maskz_set1_epi32(1 << 15, secret[0] & 15);
#if LEAKY
    const __m512i found = _mm512_i32gather_epi32(indices, table, 4); /* leaks: address */
#else
    const __m512i found = _mm512_permutexvar_epi32(indices, _mm512_loadu_si512(table));
#endif
    sink = _mm512_reduce_add_epi32(found);
}
