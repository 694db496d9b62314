/* Applies the quadratic field's functions to each pair of raw elements on standard input, in place
 * where the interface allows it. Raw elements reach the unreduced forms that no encoding can. */
#include <stdio.h>

#include "curve/curve.h"
#include "field/gls/roots.h"

static void put(const gf a) {
    uint8_t bytes[GF_BYTES];
    gf_encode(bytes, a);
    fwrite(bytes, sizeof bytes, 1, stdout);
}

#define PUT(function, ...) (gf_copy(r, a), function(r, __VA_ARGS__), put(r))

int main(void) {
    uint8_t bytes[2][GF_BYTES];
    gf a, b, r;
    gf_half_trace_init();
    while (fread(bytes, sizeof bytes, 1, stdin)) {
        gf_decode(a, bytes[0]);
        gf_decode(b, bytes[1]);
        put(a);
        put(gf_is_zero(a) ? GF_ONE : GF_ZERO);
        put(gf_trace(a) ? GF_ONE : GF_ZERO);
        PUT(gf_mul, r, b);
        PUT(gf_mul_sum, r, b, b, b);
        PUT(gf_mul_base, r, gf_half(b, 0));
        PUT(gf_mul_word, r, b[0][0]);
        PUT(gf_mul_u, r);
        PUT(gf_sqr, r);
        PUT(gf_sqr_times, r, 127);
        PUT(gf_conjugate, r);
        PUT(gf_inv, r);
        PUT(gf_sqrt, r);
        PUT(curve_mul_sqrt_b, r);
        PUT(gf_solve_quadratic_var, r);
    }
    return 0;
}
