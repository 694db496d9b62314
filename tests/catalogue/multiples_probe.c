/* Writes kG for each scalar on standard input. */
#include <ladderboard.h>
#include <stdio.h>

#include "curve/curve.h"

int main(void) {
    uint8_t k[LB_SCALAR_BYTES], generator[2 * GF_BYTES], out[2 * GF_BYTES];
    affine_encode(generator, &CURVE_GENERATOR);
    while (fread(k, sizeof k, 1, stdin) && lb_scalarmult(out, k, generator) == 0) {
        fwrite(out, sizeof out, 1, stdout);
    }
    return 0;
}
