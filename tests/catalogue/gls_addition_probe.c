/* Reads pairs of points as X, Y and Z, and writes each sum in the same way. */
#include <stdio.h>

#include "curve/gls/point.h"

int main(void) {
    uint8_t bytes[2][3][GF_BYTES];
    while (fread(bytes, sizeof bytes, 1, stdin)) {
        ld_point p[2];
        for (int i = 0; i < 2; i++) {
            gf_decode(p[i].x, bytes[i][0]);
            gf_decode(p[i].y, bytes[i][1]);
            gf_decode(p[i].z, bytes[i][2]);
        }
        gls_add(&p[0], &p[0], &p[1]);
        gf_encode(bytes[0][0], p[0].x);
        gf_encode(bytes[0][1], p[0].y);
        gf_encode(bytes[0][2], p[0].z);
        fwrite(bytes[0], sizeof bytes[0], 1, stdout);
    }
    return 0;
}
