/* How deep a function's stack goes: it runs on a painted stack, and we look for the last mark. */
#ifndef STACK_H
#define STACK_H

#include "buffers.h"

#include <ucontext.h>

#define STACK_BYTES (8 << 20)
#define STACK_PAINT 0xa5

static inline size_t stack_depth(void (*function)(void)) {
    static uint8_t *stack;
    static ucontext_t caller, callee;
    if (!stack)
        stack = map_guarded(STACK_BYTES);
    memset(stack, STACK_PAINT, STACK_BYTES);
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    callee.uc_link = &caller;
    makecontext(&callee, function, 0);
    swapcontext(&caller, &callee);
    size_t untouched = 0;
    while (untouched < STACK_BYTES && stack[untouched] == STACK_PAINT)
        untouched++;
    return STACK_BYTES - untouched;
}

#endif
