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
        digit_string digits[STRINGS];
        digits_of_each(digits, k, 1);
        for (int i = 0; i < STRINGS * DIGIT_WORDS; i++) {
            printf("%c%" PRIu64, i ? ',' : '[', digits[i / DIGIT_WORDS].words[i % DIGIT_WORDS][0]);
        }
        printf("]\n");
    }
    return 0;
}
