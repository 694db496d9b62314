/* One product. Each lane multiplies the point by one run of the scalar's digits, and the results
 * are shifted into place and summed. On a Koblitz curve those long shifts cost little. */
#include <ladderboard.h>

#include "convert.h"
#include "window.h"

/* An affine table costs an inversion, which a short run does not repay. */
#ifndef AFFINE
#define AFFINE (SHARE * PARTS > 32)
#endif

int lb_init(void) {
    window_init();
    return 0;
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    table t;
    point_read(&t.multiples[0], p, 1);
    table_fill(&t);
    if (AFFINE) {
        tables_make_affine(&t, 1);
    }

    lane_digits digits;
    digits_share_out(&digits, k);

    point product;
    window_multiply(&product, &t, &digits, SHARE, AFFINE);
    lanes_sum(&product, SHARE * DIGIT_PLACES);
    point_write_first(out, &product);
    return 0;
}
