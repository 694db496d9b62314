/* Applies the functions of F(4^m) to each pair of raw elements on standard input, in place. Raw
 * elements reach the unreduced forms that no encoding can. Under memcheck both are secret. */
#include <stdio.h>

#include "field/field.h"

#if defined(MEMCHECK)
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_UNDEFINED(buffer, length) (void)0
#define VALGRIND_MAKE_MEM_DEFINED(buffer, length) (void)0
#endif

static void put(const gf a) {
    uint8_t bytes[GF_BYTES];
    gf_encode(bytes, a);
    VALGRIND_MAKE_MEM_DEFINED(bytes, sizeof bytes);
    fwrite(bytes, sizeof bytes, 1, stdout);
}

#define PUT_IN_PLACE(function, ...)                                                                \
    do {                                                                                           \
        gf_copy(r, in[0]);                                                                         \
        function(r, __VA_ARGS__);                                                                  \
        put(r);                                                                                    \
    } while (0)

int main(void) {
    gf in[2], r;
    uint8_t bytes[GF_BYTES];
    while (fread(in, sizeof in, 1, stdin)) {
        VALGRIND_MAKE_MEM_UNDEFINED(in, sizeof in);
        put(in[0]);
        gf_encode(bytes, in[0]);
        PUT_IN_PLACE(gf_decode, bytes);

        gf_copy(r, GF_ZERO);
        gf_add_if(gf_is_zero(in[0]), r, GF_ONE);
        put(r);

        PUT_IN_PLACE(gf_mul, r, in[1]);
        PUT_IN_PLACE(gf_mul, in[1], r);
        PUT_IN_PLACE(gf_mul_u, r);
        PUT_IN_PLACE(gf_sqr, r);
        PUT_IN_PLACE(gf_sqr_times, r, 0);
        PUT_IN_PLACE(gf_sqr_times, r, GF_BASE_DEGREE);
        PUT_IN_PLACE(gf_conjugate, r);
        PUT_IN_PLACE(gf_inv, r);
    }
    return 0;
}
