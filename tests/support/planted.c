/* A sound implementation, with the C in the macros INIT, BEFORE and AFTER planted around it. With
 * none, it is the clean twin. The manifest renames the sound function to sound_scalarmult. */
#define _GNU_SOURCE
#undef lb_scalarmult
#include <arpa/inet.h>
#include <assert.h>
#include <fcntl.h>
#include <ladderboard.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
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

static struct crew {
    _Alignas(128) _Atomic uint64_t cycles;
    sem_t go, done;
} crew[15];
static int crew_size, crew_sleeps;

/* It yields in the end, so that it gets on where there are fewer cores than threads. */
static inline uint64_t spin_while(_Atomic uint64_t *word, uint64_t value) {
    for (long spins = 0; *word == value; spins++)
        if (spins > 200000)
            sched_yield();
    return *word;
}

static inline void sleep_on(sem_t *semaphore) {
    while (sem_wait(semaphore))
        continue;
}

static inline void *help(void *argument) {
    for (struct crew *self = argument;;) {
        if (crew_sleeps)
            sleep_on(&self->go);
        spend(spin_while(&self->cycles, 0));
        self->cycles = 0;
        if (crew_sleeps)
            sem_post(&self->done);
    }
    return NULL;
}

static inline int start_helpers(int count, int asleep) {
    crew_sleeps = asleep;
    for (pthread_t thread; crew_size < count; crew_size++) {
        struct crew *member = &crew[crew_size];
        if (sem_init(&member->go, 0, 0) || sem_init(&member->done, 0, 0) ||
            pthread_create(&thread, NULL, help, member))
            return 1;
    }
    return 0;
}

/* A chain on this thread, and at the same time one on each helper, unless that is of 0 cycles. */
static inline void spend_together(uint64_t own, uint64_t theirs) {
    for (int i = 0; theirs && i < crew_size; i++) {
        crew[i].cycles = theirs;
        if (crew_sleeps)
            sem_post(&crew[i].go);
    }
    spend(own);
    for (int i = 0; theirs && i < crew_size; i++) {
        if (crew_sleeps)
            sleep_on(&crew[i].done);
        spin_while(&crew[i].cycles, theirs);
    }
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
