/* The 2-GLV halve-and-add ladder for a known point, as in section 5.3: G is halved beforehand. */
#include <ladderboard.h>

#include "field/gls/roots.h"
#include "parts.h"

static halvings table;

int lb_init(void) {
    gf_half_trace_init();
    precompute_halvings_var(&table, &CURVE_GENERATOR);
    return 0;
}

int lb_scalarmult_base(uint8_t *out, const uint8_t *k) {
    ld_point product;
    halve_and_add_both(&product, k, &table);
    encode_product(out, &product);
    return 0;
}
