/* Squaring is linear in characteristic 2, so word i of a gives block i of a^2 by itself. */
#include "field.h"

ALWAYS_INLINE void square(gf r, const gf a) {
    block product[GF_WORDS];
    UNROLL for (int i = 0; i < GF_WORDS; i++) {
        product[i] = clmul_square(a[i / 2], i % 2);
    }
    gf_reduce(r, product);
}

void gf_sqr(gf r, const gf a) {
    square(r, a);
}

void gf_sqr_times(gf r, const gf a, int times) {
    gf power; /* A local stays in registers from one squaring to the next. */
    gf_copy(power, a);
    for (int i = 0; i < times; i++) {
        square(power, power);
    }
    gf_copy(r, power);
}
