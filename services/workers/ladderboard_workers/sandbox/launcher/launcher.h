/* The launcher confines itself, and then becomes the untrusted command. */
#ifndef LAUNCHER_H
#define LAUNCHER_H

#include <stdbool.h>

enum children {
    NO_CHILDREN, /* starting a thread or a process is fatal, by SIGSYS */
    THREADS,     /* starting a process is fatal */
    PROCESSES,   /* a compiler: it may also make and remove files where it may write */
    BUILDS,      /* make and CMake: as a compiler, and changing modes or times seems to work */
};

/* Reports `what` with errno to the parent, and exits, unless `ok`. */
void require(bool ok, const char *what);

/* Starts a Landlock rule set that denies all that this kernel can deny. */
int landlock_begin(void);

/* Allows reading and running under `path`, and perhaps writing. A missing path is ignored. */
void landlock_allow(int rules, const char *path, bool write);

void landlock_enforce(int rules);

/* Allows only the system calls that computing, and perhaps compiling, need. */
void seccomp_enforce(enum children children);

#endif
