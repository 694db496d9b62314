/* PRODUCTS carry-less multiplications in the registers that WIDTH names, none waiting for another.
 */
#include <ladderboard.h>

#define TEXT(word) #word
#define REGISTER(width, number) "%%" TEXT(width) #number
#define PRODUCT(to)                                                                                \
    "vpclmulqdq $0, " REGISTER(WIDTH, 0) ", " REGISTER(WIDTH, 0) ", " REGISTER(WIDTH, to) ";"

int lb_custom(uint8_t *out, const uint8_t *secret, const uint8_t *public_input) {
    for (int i = 0; i < PRODUCTS; i += 8) {
        __asm__ volatile(PRODUCT(1) PRODUCT(2) PRODUCT(3) PRODUCT(4) PRODUCT(5) PRODUCT(6)
                             PRODUCT(7) PRODUCT(8)
                         :
                         :
                         : "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8");
    }
    __asm__ volatile("vzeroupper");
    *out = *secret ^ *public_input;
    return 0;
}
