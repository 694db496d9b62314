/* The processor's hint that this thread is spinning. */
#ifndef RELAX_H
#define RELAX_H

static inline void relax(void) {
#if defined(__x86_64__) || defined(__i386__)
    __asm__ volatile("pause");
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
