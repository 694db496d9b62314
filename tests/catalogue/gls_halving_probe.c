/* Halves each point of standard input COUNT times. Writes x before each halving, then the last. */
#include <stdio.h>

#include "curve/gls/halving.h"
#include "field/gls/roots.h"

int main(void) {
    uint8_t bytes[2 * GF_BYTES];
    gf_half_trace_init();
    while (fread(bytes, sizeof bytes, 1, stdin)) {
        affine_point p, last;
        gf x[COUNT];
        affine_decode(&p, bytes);
        halve_repeatedly_var(x, &last, &p, COUNT);
        for (int i = 0; i < COUNT; i++) {
            gf_encode(bytes, x[i]);
            fwrite(bytes, GF_BYTES, 1, stdout);
        }
        affine_encode(bytes, &last);
        fwrite(bytes, sizeof bytes, 1, stdout);
    }
    return 0;
}
