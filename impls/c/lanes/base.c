/* A multiple of the generator. Every digit has a table of its own, already shifted into place, so a
 * product is additions alone. Each lane sums one run of the digits. */
#include <ladderboard.h>

#include "convert.h"
#include "window.h"

/* Lane j of tables[i] is for digit number j SHARE + i. */
static table tables[SHARE];

static void copy_lane(point *r, const point *p, int lane) {
    vec mask = {0};
    for (int half = 0; half < LANE_WORDS; half++) {
        mask[lane * LANE_WORDS + half] = UINT64_MAX;
    }
    *r = (point){gf_add_if(mask, r->x, p->x), gf_add_if(mask, r->s, p->s),
                 gf_add_if(mask, r->z, p->z), gf_add_if(mask, r->t, p->t)};
}

int lb_init(void) {
    window_init();
    point shifted;
    point_read(&shifted, (const uint8_t *)CURVE_GENERATOR, 1);
    for (int i = 0; i < SHARE * LANES; i++) {
        copy_lane(&tables[i % SHARE].multiples[0], &shifted, i / SHARE);
        point_shift(&shifted, DIGIT_PLACES);
    }
    for (int i = 0; i < SHARE; i++) {
        table_fill(&tables[i]);
        tables_make_affine(&tables[i], 1);
    }
    return 0;
}

int lb_scalarmult_base(uint8_t *out, const uint8_t *k) {
    lane_digits digits;
    digits_share_out(&digits, k);

    point product;
    for (int i = 0; i < SHARE; i++) {
        window_add(&product, &tables[i], &digits, i, 1, i == 0);
        if (i < SHARE - 1) {
            point_set_t(&product);
        }
    }
    lanes_sum(&product, 0);
    point_write_first(out, &product);
    return 0;
}
