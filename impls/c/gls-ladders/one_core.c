/* The 2-GLV halve-and-add ladder of section 3.2. The point is fresh, so each call halves it. */
#include <ladderboard.h>

#include "field/gls/roots.h"
#include "parts.h"

int lb_init(void) {
    gf_half_trace_init();
    return 0;
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    affine_point point;
    halvings table;
    ld_point product;
    affine_decode(&point, p);
    precompute_halvings_var(&table, &point);
    halve_and_add_both(&product, k, &table);
    encode_product(out, &product);
    return 0;
}
