/* For each k1 and k2 on standard input, writes the c that the countermeasure chooses, then the
 * length of the S-sequence and its rules. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "differential-chain/k_plus_c.c"

void lb_random(uint8_t *buffer, size_t length) {
    for (size_t i = 0; i < length; i++) {
        buffer[i] = (uint8_t)rand();
    }
}

int main(void) {
    integer halves[2];
    while (fread(halves, sizeof halves, 1, stdin)) {
        chain plans[2 * MOST_C + 1];
        memset(plans, 0, sizeof plans);
        plan_offsets_var(plans, halves[0], halves[1]);
        putchar(choose_var(plans));

        chain_plan_var(&plans[0], halves[0], halves[1]);
        putchar(plans[0].length);
        fwrite(plans[0].rules, sizeof plans[0].rules, 1, stdout);
    }
    return 0;
}
