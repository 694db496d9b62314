/* Reading time, and two loops of known cost that say what a tick is worth. */
#ifndef CLOCK_H
#define CLOCK_H

#include <stdint.h>
#include <unistd.h>

#define UNROLL 32
#define TEXT_OF(macro) TEXT(macro)
#define TEXT(value) #value
#define REPEAT(code) ".p2align 6\n1:\n.rept " TEXT_OF(UNROLL) "\n" code ".endr\n"

/* A performance counter, or -1 for the processor's fixed-rate clock. */
static int counter_fd = -1;

/* Waits for all earlier instructions, and holds back all later ones. */
static inline uint64_t now(void) {
    uint64_t ticks;
    if (counter_fd >= 0)
        return read(counter_fd, &ticks, sizeof ticks) == sizeof ticks ? ticks : 0;
#ifdef __x86_64__
    uint64_t high;
    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(ticks), "=d"(high) : : "memory");
    return high << 32 | ticks;
#else
    __asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
    return ticks;
#endif
}

/* Three cycles a step, whatever else the core is doing. Some x86 cores fold a chain of additions,
 * and Arm cores differ in their multipliers. */
static inline void dependent_chain(uint64_t steps) {
    uint64_t x = 3, rounds = steps / UNROLL;
#ifdef __x86_64__
    __asm__ volatile(REPEAT("imul %0, %0\n") "dec %1; jnz 1b" : "+r"(x), "+r"(rounds) : : "cc");
#else
    __asm__ volatile(
        REPEAT("add %0, %0, %0; add %0, %0, %0; add %0, %0, %0\n") "subs %1, %1, 1; b.ne 1b"
        : "+r"(x), "+r"(rounds)
        :
        : "cc");
#endif
}

/* Eight independent instructions a step. They fill the core's dispatch width, so that they slow
 * down as soon as the other hyperthread has work. */
static inline void sentinel(uint64_t steps) {
    uint64_t a = 1, b = 2, c = 3, d = 4, rounds = steps / UNROLL;
#ifdef __x86_64__
#define STEP "add %5, %0; nop; add %5, %1; nop; add %5, %2; nop; add %5, %3; nop\n"
#define LOOP "dec %4; jnz 1b"
#else
#define STEP "add %0, %0, %5; nop; add %1, %1, %5; nop; add %2, %2, %5; nop; add %3, %3, %5; nop\n"
#define LOOP "subs %4, %4, 1; b.ne 1b"
#endif
    __asm__ volatile(REPEAT(STEP) LOOP
                     : "+&r"(a), "+&r"(b), "+&r"(c), "+&r"(d), "+&r"(rounds)
                     : "r"(steps)
                     : "cc");
}

#endif
