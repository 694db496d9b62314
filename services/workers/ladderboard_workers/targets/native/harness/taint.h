/* Tells Valgrind's memcheck which bytes are secret, by calling them undefined. */
#ifndef TAINT_H
#define TAINT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef HAS_VALGRIND
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_UNDEFINED(bytes, length) ((void)(bytes), (void)(length))
#define VALGRIND_MAKE_MEM_DEFINED(bytes, length) ((void)(bytes), (void)(length))
#define VALGRIND_PRINTF_BACKTRACE(text) (void)(text)
#define VALGRIND_DISABLE_ERROR_REPORTING
#define VALGRIND_ENABLE_ERROR_REPORTING
#endif

#define NOTED_CALLERS 256

static bool tainting;

static inline void start_tainting(void) {
    VALGRIND_PRINTF_BACKTRACE("tainting");
    tainting = true;
}

/* For code that only makes inputs, and whose branches are nobody's concern. */
static inline void ignore_errors(bool ignore) {
    if (tainting && ignore) {
        VALGRIND_DISABLE_ERROR_REPORTING;
    } else if (tainting) {
        VALGRIND_ENABLE_ERROR_REPORTING;
    }
}

static inline void mark_secret(const void *bytes, size_t length) {
    if (tainting)
        (void)VALGRIND_MAKE_MEM_UNDEFINED(bytes, length);
}

static inline void mark_public(const void *bytes, size_t length) {
    if (tainting)
        (void)VALGRIND_MAKE_MEM_DEFINED(bytes, length);
}

static inline void note_declassification(const void *caller) {
    static const void *noted[NOTED_CALLERS];
    for (int i = 0; tainting && i < NOTED_CALLERS && noted[i] != caller; i++) {
        if (!noted[i]) {
            noted[i] = caller;
            VALGRIND_PRINTF_BACKTRACE("declassified");
            return;
        }
    }
}

#endif
