/* For each scalar on standard input, prints a line of JSON: the reduced scalar's limbs, its window
 * TNAF, and the regular expansion of the reduced scalar with r0 made odd. */
#include <stdio.h>

#include "koblitz-regular/recode.h"
#include "window-tnaf/recode.h"

#define PRINT_LIST(name, values, count)                                                            \
    do {                                                                                           \
        printf("\"%s\": [", name);                                                                 \
        for (int i = 0; i < (count); i++) {                                                        \
            printf("%s%lld", i ? ", " : "", (long long)(values)[i]);                               \
        }                                                                                          \
        printf("]");                                                                               \
    } while (0)

int main(void) {
    uint8_t k[LB_SCALAR_BYTES];
    while (fread(k, sizeof k, 1, stdin)) {
        ztau rho;
        ztau_partmod(&rho, k);
        printf("{");
        PRINT_LIST("r0", rho.r0, ZTAU_LIMBS);
        printf(", ");
        PRINT_LIST("r1", rho.r1, ZTAU_LIMBS);
        printf(", ");

        int8_t window[WINDOW_MAX_LENGTH], regular[REGULAR_STEPS + 1];
        int length = window_recode_var(window, &rho);
        PRINT_LIST("window", window, length);
        printf(", ");

        rho.r0[0] |= 1;
        regular_recode(regular, &rho);
        PRINT_LIST("regular", regular, REGULAR_STEPS + 1);
        printf("}\n");
    }
    return 0;
}
