/* Prints lines of JSON: first the digits, and then for each scalar on standard input the reduced
 * scalar's limbs, the steps that make it odd, and its regular expansion. */
#include <stdio.h>

#include "koblitz-regular/recode.h"

#include "print_list.h"

int main(void) {
    printf("[");
    for (int i = 0; i < DIGIT_COUNT; i++) {
        digit d = digit_list_w(DIGIT_WIDTH)[i];
        int row[] = {d.u, d.beta, d.gamma, d.from, d.sign, d.power};
        PRINT_LIST(row, 6, i + 1 < DIGIT_COUNT ? ", " : "]\n");
    }

    uint8_t k[LB_SCALAR_BYTES];
    while (fread(k, sizeof k, 1, stdin)) {
        ztau rho;
        int32_t steps[2];
        int8_t digits[REGULAR_STEPS + 1];
        ztau_partmod(&rho, k);
        printf("[");
        PRINT_LIST(rho.r0, ZTAU_LIMBS, ", ");
        PRINT_LIST(rho.r1, ZTAU_LIMBS, ", ");
        regular_make_odd(steps, &rho);
        regular_recode(digits, &rho);
        PRINT_LIST(steps, 2, ", ");
        PRINT_LIST(digits, REGULAR_STEPS + 1, "]\n");
    }
    return 0;
}
