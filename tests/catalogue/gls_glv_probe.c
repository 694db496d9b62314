/* Reads k, one byte for the shift, and P. Writes each half as a sign byte and a magnitude, and then
 * psi(P) and G. */
#include <stdio.h>

#include "curve/gls/glv.h"

static void put(const affine_point *p) {
    uint8_t bytes[2 * GF_BYTES];
    affine_encode(bytes, p);
    fwrite(bytes, sizeof bytes, 1, stdout);
}

int main(void) {
    uint8_t record[LB_SCALAR_BYTES + 1 + 2 * GF_BYTES];
    while (fread(record, sizeof record, 1, stdin)) {
        glv_half halves[2];
        glv_decompose(halves, record, record[LB_SCALAR_BYTES]);
        for (int i = 0; i < 2; i++) {
            putchar(halves[i].negative & 1);
            for (int byte = 4 * GLV_LIMBS - 1; byte >= 0; byte--) {
                putchar(halves[i].magnitude[byte / 4] >> 8 * (byte % 4) & 255);
            }
        }
        affine_point p;
        affine_decode(&p, record + LB_SCALAR_BYTES + 1);
        glv_psi(&p, &p);
        put(&p);
        put(&CURVE_GENERATOR);
    }
    return 0;
}
