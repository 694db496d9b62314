/* Prints lines of JSON: DIGITS, and then for each scalar on standard input the words of its digits.
 */
#include <inttypes.h>
#include <stdio.h>

#include "lanes/digits.h"

int main(void) {
    recode_init();
    printf("%d\n", DIGITS);
    uint8_t k[LB_SCALAR_BYTES];
    while (fread(k, sizeof k, 1, stdin)) {
        uint64_t digits[PARTS][DIGIT_WORDS];
        recode(digits, k);
        for (int i = 0; i < PARTS * DIGIT_WORDS; i++) {
            printf("%c%" PRIu64, i ? ',' : '[', digits[i / DIGIT_WORDS][i % DIGIT_WORDS]);
        }
        printf("]\n");
    }
    return 0;
}
