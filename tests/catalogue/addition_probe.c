/* Writes (P + Q) + R for each three points on standard input, with zeros for infinity. It reaches
 * the special cases of the López-Dahab addition, which no tau-adic expansion does. */
#include <stdio.h>

#include "curve/lopez_dahab.h"

int main(void) {
    uint8_t in[3][2 * GF_BYTES];
    while (fread(in, sizeof in, 1, stdin)) {
        affine_point point;
        ld_point sum;
        ld_set_infinity(&sum);
        for (int i = 0; i < 3; i++) {
            affine_decode(&point, in[i]);
            ld_add_mixed_var(&sum, &sum, &point);
        }

        uint8_t out[2 * GF_BYTES] = {0};
        if (!gf_is_zero(sum.z)) {
            ld_to_affine(&point, &sum, 1);
            affine_encode(out, &point);
        }
        fwrite(out, sizeof out, 1, stdout);
    }
    return 0;
}
