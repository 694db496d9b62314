/* For each scalar on standard input, prints a line of JSON: the reduced scalar's limbs, and its
 * window TNAF of each width from 2 to 6. */
#include <stdio.h>

#include "window-tnaf/recode.h"

#include "print_list.h"

int main(void) {
    uint8_t k[LB_SCALAR_BYTES];
    while (fread(k, sizeof k, 1, stdin)) {
        ztau rho;
        ztau_partmod(&rho, k);
        printf("[");
        PRINT_LIST(rho.r0, ZTAU_LIMBS, ", ");
        PRINT_LIST(rho.r1, ZTAU_LIMBS, ", ");
        for (int w = 2; w <= 6; w++) {
            int8_t digits[WINDOW_MAX_LENGTH];
            int length = window_recode_w_var(digits, &rho, w);
            PRINT_LIST(digits, length, w < 6 ? ", " : "]\n");
        }
    }
    return 0;
}
