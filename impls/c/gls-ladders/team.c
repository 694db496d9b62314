/* Work is handed over through memory. The caller writes a request and then its number; a helper
 * writes its part and then the same number. While each thread has a core and calls keep coming, all
 * waits are spins, and there is no system call. A longer wait yields the core, which the awaited
 * thread may need. A helper that stays idle goes to sleep. */
#define _POSIX_C_SOURCE 200809L

#include "team.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

#include "relax.h"

#define SPINS_PER_LOOK_AT_CLOCK 1024
#define YIELD_AFTER_NS 100000
#define SLEEP_AFTER_NS 50000000

/* Processors fetch cache lines in pairs, so what different threads write lies 128 bytes apart. */
#define APART _Alignas(128)

static struct {
    APART atomic_uint number;
    uint8_t k[LB_SCALAR_BYTES], p[2 * GF_BYTES];
} request;

static struct reply {
    APART atomic_uint number;
    ld_point q;
} replies[TEAM_MAX_CORES];

static struct {
    APART team_work *work;
    int cores;
    atomic_int sleepers;
    pthread_mutex_t lock;
    pthread_cond_t alarm;
} team = {.lock = PTHREAD_MUTEX_INITIALIZER, .alarm = PTHREAD_COND_INITIALIZER};

static bool has_reached(atomic_uint *counter, unsigned number) {
    return atomic_load_explicit(counter, memory_order_acquire) == number;
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static bool spin_for(atomic_uint *counter, unsigned number) {
    for (int i = 0; i < SPINS_PER_LOOK_AT_CLOCK; i++) {
        if (has_reached(counter, number)) {
            return true;
        }
        relax();
    }
    return false;
}

/* Whether the counter reached the number before patience ran out. */
static bool wait_for(atomic_uint *counter, unsigned number, int64_t patience) {
    if (spin_for(counter, number)) {
        return true;
    }
    for (int64_t start = nanoseconds(), waited = 0; waited < patience;
         waited = nanoseconds() - start) {
        if (waited > YIELD_AFTER_NS) {
            sched_yield();
        }
        if (waited > YIELD_AFTER_NS ? has_reached(counter, number) : spin_for(counter, number)) {
            return true;
        }
    }
    return false;
}

static void sleep_until_request(unsigned number) {
    pthread_mutex_lock(&team.lock);
    team.sleepers++;
    while (!has_reached(&request.number, number)) {
        pthread_cond_wait(&team.alarm, &team.lock);
    }
    team.sleepers--;
    pthread_mutex_unlock(&team.lock);
}

static void wake_sleepers(void) {
    if (atomic_load_explicit(&team.sleepers, memory_order_relaxed)) {
        pthread_mutex_lock(&team.lock);
        pthread_cond_broadcast(&team.alarm);
        pthread_mutex_unlock(&team.lock);
    }
}

static void do_part(ld_point *q, int core) {
    affine_point point;
    affine_decode(&point, request.p);
    team.work(q, core, request.k, &point);
}

static void *help(void *argument) {
    struct reply *reply = argument;
    for (unsigned number = 1;; number++) {
        if (!wait_for(&request.number, number, SLEEP_AFTER_NS)) {
            sleep_until_request(number);
        }
        ld_point q; /* Working in the reply would draw its line back and forth. */
        do_part(&q, (int)(reply - replies));
        reply->q = q;
        atomic_store_explicit(&reply->number, number, memory_order_release);
    }
    return NULL;
}

int team_start(team_work *work, int cores) {
    team.work = work;
    team.cores = cores;
    for (int core = 1; core < cores; core++) {
        pthread_t helper;
        if (pthread_create(&helper, NULL, help, &replies[core]) || pthread_detach(helper)) {
            return -1;
        }
    }
    return 0;
}

void team_run(ld_point *q, const uint8_t *k, const uint8_t *p) {
    static unsigned number;
    memcpy(request.k, k, sizeof request.k);
    memcpy(request.p, p, sizeof request.p);
    atomic_store_explicit(&request.number, ++number, memory_order_release);
    wake_sleepers();

    do_part(&q[0], 0);
    for (int core = 1; core < team.cores; core++) {
        /* No fence follows the request, so a helper that was just dozing off may have missed it. */
        while (!wait_for(&replies[core].number, number, 2 * YIELD_AFTER_NS)) {
            wake_sleepers();
        }
        q[core] = replies[core].q;
    }
}
