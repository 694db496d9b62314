/* Algorithm 22 of Hankerson, López and Menezes, CHES 2000, for a field whose inversion is slow: the
 * table is built in projective coordinates, and converted all at once.
 * Cost: on average 7 + m/6 additions, m Frobenius maps and 2 inversions.
 *
 * THIS LEAKS k, and is meant to. The length of the loop, the additions made and the table entries
 * read all follow the digits. It is the control that shows the leak detectors at work. */
#include <ladderboard.h>

#include "classic/tau_adic.h"

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    affine_point base, product, table[DIGIT_COUNT];
    ld_point multiples[DIGIT_COUNT];
    affine_decode(&base, p);
    digit_multiples_var(multiples, &base);
    ld_to_affine(table, multiples, DIGIT_COUNT);

    tau_multiply_var(&product, k, table, DIGIT_WIDTH);
    affine_encode(out, &product);
    return 0;
}
