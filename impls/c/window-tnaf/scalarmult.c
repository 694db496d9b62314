/* Algorithm 22 of Hankerson, López and Menezes, CHES 2000, for a field whose inversion is slow: the
 * table is built in projective coordinates, and converted all at once.
 * Cost: on average 7 + m/6 additions, m Frobenius maps and 2 inversions.
 *
 * THIS LEAKS k, and is meant to. The length of the loop, the additions made and the table entries
 * read all follow the digits. It is the control that shows the leak detectors at work. */
#include <ladderboard.h>

#include "recode.h"

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    ztau rho;
    int8_t digits[WINDOW_MAX_LENGTH];
    ztau_partmod(&rho, k);
    int length = window_recode_var(digits, &rho);

    /* Step 1. */
    affine_point point, table[DIGIT_COUNT];
    ld_point multiples[DIGIT_COUNT];
    affine_decode(&point, p);
    digit_multiples_var(multiples, &point);
    ld_to_affine(table, multiples, DIGIT_COUNT);

    /* Steps 2 and 3. */
    ld_point q;
    ld_set_infinity(&q);
    for (int i = length - 1; i >= 0; i--) {
        ld_frobenius(&q, &q);
        int u = digits[i];
        if (u > 0) {
            ld_add_mixed_var(&q, &q, &table[u / 2]);
        } else if (u < 0) {
            affine_point opposite;
            affine_negate(&opposite, &table[-u / 2]);
            ld_add_mixed_var(&q, &q, &opposite);
        }
    }

    ld_to_affine(&point, &q, 1);
    affine_encode(out, &point);
    return 0;
}
