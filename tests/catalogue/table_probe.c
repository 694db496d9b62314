/* Writes alpha_u G for each positive u of each width from 2 to 6, by way of lambda coordinates. */
#include <stdio.h>

#include "curve/digits.h"
#include "curve/lambda.h"

int main(void) {
    for (int w = 2; w <= 6; w++) {
        ld_point table[DIGIT_COUNT_W(6)];
        digit_multiples_w_var(table, &CURVE_GENERATOR, w);
        for (int i = 0; i < DIGIT_COUNT_W(w); i++) {
            lambda_affine entry;
            lambda_point projective;
            affine_point point;
            uint8_t out[2 * GF_BYTES];
            lambda_from_ld(&entry, &table[i], 1);
            lambda_from_affine(&projective, &entry);
            lambda_to_xy(&point, &projective);
            affine_encode(out, &point);
            fwrite(out, sizeof out, 1, stdout);
        }
    }
    return 0;
}
