/* Calls a variant's operation on each record of standard input, and writes the answers.
 *
 * A record is k and P, or a, b and one byte for `times`. Each buffer is a heap block that starts at
 * an odd address and ends with its data, so the sanitizers see a misaligned access or an overrun.
 * Under memcheck the secret is undefined, so any branch or address taken from it is reported. */
#include <ladderboard.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(MEMCHECK)
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_UNDEFINED(buffer, length) (void)0
#define VALGRIND_MAKE_MEM_DEFINED(buffer, length) (void)0
#endif

#if defined(FIELD_OPERATION)
enum { SECRET = LB_ELEMENT_BYTES, PUBLIC = LB_ELEMENT_BYTES, OUT = LB_ELEMENT_BYTES };
#define CALL(out, a, b) FIELD_OPERATION(out, a, b, (size_t)getchar())
#else
enum { SECRET = LB_SCALAR_BYTES, PUBLIC = 2 * LB_ELEMENT_BYTES, OUT = 2 * LB_ELEMENT_BYTES };
#define CALL lb_scalarmult
#endif

__attribute__((weak)) int lb_init(void) {
    return 0;
}

static uint8_t *unaligned(size_t length) {
    return (uint8_t *)malloc(length + 1) + 1;
}

int main(void) {
    uint8_t *secret = unaligned(SECRET), *public = unaligned(PUBLIC), *out = unaligned(OUT);
    int status = lb_init();
    while (status == 0 && fread(secret, SECRET, 1, stdin) && fread(public, PUBLIC, 1, stdin)) {
        VALGRIND_MAKE_MEM_UNDEFINED(secret, SECRET);
        status = CALL(out, secret, public);
        VALGRIND_MAKE_MEM_DEFINED(out, OUT);
        fwrite(out, OUT, 1, stdout);
    }
    free(secret - 1);
    free(public - 1);
    free(out - 1);
    return status;
}
