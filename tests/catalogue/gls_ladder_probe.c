/* Calls a ladder on each k and P of standard input, and writes the products. Under memcheck k is
 * undefined, so any branch or address taken from it is reported. */
#include <ladderboard.h>
#include <stdio.h>

#if defined(MEMCHECK)
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_UNDEFINED(buffer, length) (void)0
#define VALGRIND_MAKE_MEM_DEFINED(buffer, length) (void)0
#endif

#if defined(FIXED_BASE)
#define lb_scalarmult(out, k, p) lb_scalarmult_base(out, k)
#endif

int main(void) {
    uint8_t record[LB_SCALAR_BYTES + 2 * LB_ELEMENT_BYTES], out[2 * LB_ELEMENT_BYTES];
    int status = lb_init();
    while (status == 0 && fread(record, sizeof record, 1, stdin)) {
        VALGRIND_MAKE_MEM_UNDEFINED(record, LB_SCALAR_BYTES);
        status = lb_scalarmult(out, record, record + LB_SCALAR_BYTES);
        VALGRIND_MAKE_MEM_DEFINED(out, sizeof out);
        fwrite(out, sizeof out, 1, stdout);
        fflush(stdout);
    }
    return status;
}
