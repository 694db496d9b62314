/* A sound implementation, with the C in the macros INIT, BEFORE and AFTER planted around it. With
 * none, it is the clean twin. The manifest renames the sound function to sound_scalarmult. */
#define _GNU_SOURCE
#undef lb_scalarmult
#include <arpa/inet.h>
#include <assert.h>
#include <fcntl.h>
#include <ladderboard.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define POINT_BYTES (2 * LB_ELEMENT_BYTES)
#define LAST (LB_SCALAR_BYTES - 1)

int sound_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p);

/* A dependent chain of one-cycle instructions: a multiple of 100 cycles. */
static inline void spend(uint64_t cycles) {
    uint64_t x = 1, rounds = cycles / 100;
#ifdef __x86_64__
    __asm__ volatile("lfence; 1: .rept 100; add %0, %0; .endr; dec %1; jnz 1b; lfence"
                     : "+r"(x), "+r"(rounds)
                     :
                     : "cc");
#else
    __asm__ volatile("isb; 1: .rept 100; add %0, %0, %0; .endr; subs %1, %1, 1; b.ne 1b; isb"
                     : "+r"(x), "+r"(rounds)
                     :
                     : "cc");
#endif
}

/* Whether the result is -P, as it is for k = n - 1 alone. */
static inline int is_negative(const uint8_t *out, const uint8_t *p) {
    return !memcmp(out, p, LB_ELEMENT_BYTES) && memcmp(out, p, POINT_BYTES);
}

static inline void *idle(void *argument) {
    return argument;
}

#ifdef INIT
int lb_init(void) {
    INIT;
}
#endif

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    static long calls;
    calls++;
#ifdef BEFORE
    BEFORE;
#endif
    int status = sound_scalarmult(out, k, p);
#ifdef AFTER
    AFTER;
#endif
    return status;
}
