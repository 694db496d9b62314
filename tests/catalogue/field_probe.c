/* Applies the field's functions to each pair of raw elements on standard input, in place where the
 * interface allows it. Raw elements reach the unreduced forms that no encoding can. */
#include <stdio.h>

#include "field/field.h"

static void put(const gf a) {
    uint8_t bytes[GF_BYTES];
    gf_encode(bytes, a);
    fwrite(bytes, sizeof bytes, 1, stdout);
}

int main(void) {
    gf in[2], r, inverses[2];
    while (fread(in, sizeof in, 1, stdin)) {
        put(in[0]);
        put(gf_is_zero(in[0]) ? GF_ONE : GF_ZERO);

        gf_copy(r, in[1]);
        gf_mul(r, in[0], r);
        put(r);

        gf_copy(r, in[0]);
        gf_sqr(r, r);
        put(r);

        gf_copy(r, in[0]);
        gf_sqr_times(r, r, 3);
        put(r);

        gf_copy(r, in[0]);
        gf_inv(r, r);
        put(r);

        gf_inv_batch(inverses, in, 2);
        put(inverses[0]);
        put(inverses[1]);
    }
    return 0;
}
