/* Makes the call CALL on each record of standard input, and writes the answers.
 *
 * A record is the count, the sizes of the output and of the INPUTS inputs, and then the inputs, of
 * which the first SECRETS are secret. Each buffer is a heap block that starts at an odd address and
 * ends with its data, so the sanitizers see a misaligned access or an overrun. Under memcheck every
 * secret is undefined, so any branch or address taken from one is reported. */
#include <ladderboard.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(MEMCHECK)
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_UNDEFINED(buffer, length) ((void)(buffer), (void)(length))
#define VALGRIND_MAKE_MEM_DEFINED(buffer, length) ((void)(buffer), (void)(length))
#endif

__attribute__((weak)) int lb_init(void) {
    return 0;
}

void lb_random(uint8_t *buffer, size_t length) {
    for (size_t i = 0; i < length; i++) {
        buffer[i] = (uint8_t)rand();
    }
    VALGRIND_MAKE_MEM_UNDEFINED(buffer, length);
}

void lb_declassify(const void *buffer, size_t length) {
    VALGRIND_MAKE_MEM_DEFINED(buffer, length);
}

void lb_trigger(int on) {
    (void)on;
}

static uint8_t *unaligned(size_t length) {
    return (uint8_t *)malloc(length + 1) + 1;
}

int main(void) {
    struct {
        uint32_t count, out, in[INPUTS];
    } sizes;
    int status = lb_init();
    while (status == 0 && fread(&sizes, sizeof sizes, 1, stdin)) {
        __attribute__((unused)) size_t count = sizes.count;
        uint8_t *out = unaligned(sizes.out), *in[INPUTS];
        for (int i = 0; i < INPUTS; i++) {
            in[i] = unaligned(sizes.in[i]);
            status |= fread(in[i], 1, sizes.in[i], stdin) != sizes.in[i];
            if (i < SECRETS) {
                VALGRIND_MAKE_MEM_UNDEFINED(in[i], sizes.in[i]);
            }
        }
        status |= CALL;
        VALGRIND_MAKE_MEM_DEFINED(out, sizes.out);
        fwrite(out, 1, sizes.out, stdout);
        for (int i = 0; i < INPUTS; i++) {
            free(in[i] - 1);
        }
        free(out - 1);
    }
    return status;
}
