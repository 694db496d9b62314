/* A product in each lane. Up to GROUP vectors share two inversions: one for their tables, and one
 * for their results. */
#include <ladderboard.h>

#include "convert.h"
#include "window.h"

int lb_init(void) {
    window_init();
    return 0;
}

static int at_most(size_t count, int limit) {
    return count < (size_t)limit ? (int)count : limit;
}

/* Spare lanes multiply by 1, as an X of 0 would spoil the inversion that their lane shares. */
OUTLINE void multiply(point *r, const table *t, const uint8_t *k, int count) {
    lane_digits digits = {{{(vec){0} + 1}}};
    for (int lane = 0; lane < count; lane++) {
        uint64_t own[PARTS][DIGIT_WORDS];
        recode(own, k + lane * LB_SCALAR_BYTES);
        digits_to_lane(&digits, lane, own, 0);
    }
    window_multiply(r, t, &digits, DIGITS, 1);
}

/* From 1 to GROUP LANES products. */
static void multiply_group(uint8_t *out, const uint8_t *k, const uint8_t *p, int count) {
    const int vectors = (count + LANES - 1) / LANES;
    table tables[GROUP];
    for (int i = 0; i < vectors; i++) {
        point_read(&tables[i].multiples[0], p + i * LANES * POINT_BYTES, count - i * LANES);
        table_fill(&tables[i]);
    }
    tables_make_affine(tables, vectors);

    point products[GROUP];
    gf x[GROUP], inverses[GROUP];
    for (int i = 0; i < vectors; i++) {
        multiply(&products[i], &tables[i], k + i * LANES * LB_SCALAR_BYTES,
                 at_most(count - i * LANES, LANES));
        x[i] = products[i].x;
    }
    gf_invert_all(inverses, x, vectors);
    for (int i = 0; i < vectors; i++) {
        point_write(out + i * LANES * POINT_BYTES, &products[i], &inverses[i],
                    at_most(count - i * LANES, LANES));
    }
}

int lb_scalarmult_batch(uint8_t *out, const uint8_t *k, const uint8_t *p, size_t count) {
    for (size_t done = 0; done < count; done += GROUP * LANES) {
        multiply_group(out + done * POINT_BYTES, k + done * LB_SCALAR_BYTES, p + done * POINT_BYTES,
                       at_most(count - done, GROUP * LANES));
    }
    return 0;
}
