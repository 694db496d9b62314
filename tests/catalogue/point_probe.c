/* For each two points P and Q on standard input, writes 2P + Q, 2P + 2Q and P + Q, which are a
 * mixed, a general and an affine addition. Infinity is all zeros, on the way in and out. */
#include <stdio.h>

#include "classic/point.h"

static void put(const affine_point *p) {
    uint8_t out[2 * GF_BYTES];
    affine_encode(out, affine_is_infinity(p) ? &AFFINE_INFINITY : p);
    fwrite(out, sizeof out, 1, stdout);
}

int main(void) {
    uint8_t in[2][2 * GF_BYTES];
    while (fread(in, sizeof in, 1, stdin)) {
        affine_point given[2], result;
        point twice[2] = {POINT_INFINITY, POINT_INFINITY};
        for (int i = 0; i < 2; i++) {
            affine_decode(&given[i], in[i]);
            point_add_mixed_var(&twice[i], &given[i]);
            point_double_var(&twice[i]);
        }

        point sum = twice[0];
        point_add_mixed_var(&sum, &given[1]);
        point_to_affine_var(&result, &sum);
        put(&result);

        point_add_var(&twice[0], &twice[1]);
        point_to_affine_var(&result, &twice[0]);
        put(&result);

        affine_add_var(&result, &given[0], &given[1]);
        put(&result);
    }
    return 0;
}
