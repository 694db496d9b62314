/* Usage: launcher [OPTION]... -- COMMAND [ARGUMENT]...
 *
 *   -e FD        where to report a failure to confine; closed before COMMAND starts
 *   -l           confine files with Landlock, to the paths of the -r and -w that follow
 *   -r, -w PATH  may be read, may be written
 *   -s CHILDREN  confine system calls with seccomp; see enum children
 *   -u UID       run as this user
 *   -c CPU       run on this processor, and on no other but those of other -c
 *   -p           schedule as a batch job, whose threads preempt nothing when they wake
 *   -k FD:TYPE:CONFIG  open this performance counter as FD
 *   -m, -f BYTES, -n TASKS, -t SECONDS  limit memory, a file's size, tasks and processor time */
#define _GNU_SOURCE
#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STACK_BYTES (8 << 20)

static int error_fd = STDERR_FILENO;

void require(bool ok, const char *what) {
    if (!ok) {
        dprintf(error_fd, "%s: %s\n", what, strerror(errno));
        _exit(125);
    }
}

static void limit(int resource, rlim_t value) {
    struct rlimit old;
    require(getrlimit(resource, &old) == 0, "getrlimit");
    value = value < old.rlim_max ? value : old.rlim_max;
    require(setrlimit(resource, &(struct rlimit){value, value}) == 0, "setrlimit");
}

static void pin(int cpu) {
    static cpu_set_t set;
    CPU_SET(cpu, &set);
    require(sched_setaffinity(0, sizeof set, &set) == 0, "sched_setaffinity");
}

static void open_counter(const char *description) {
    struct perf_event_attr event = {
        .size = sizeof event, .pinned = 1, .exclude_kernel = 1, .exclude_hv = 1};
    int wanted;
    require(sscanf(description, "%d:%u:%llu", &wanted, &event.type, &event.config) == 3, "-k");
    int fd = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    require(fd >= 0, "perf_event_open");
    require(fd == wanted || (dup2(fd, wanted) == wanted && close(fd) == 0), "dup2");
}

static void become(uid_t uid) {
    require(setgroups(0, NULL) == 0 && setgid(uid) == 0 && setuid(uid) == 0, "changing user");
}

static void drop_capabilities(void) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[2] = {0};
    require(syscall(SYS_capset, &header, none) == 0, "capset");
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "no_new_privs");
}

int main(int argc, char **argv) {
    int rules = -1, children = -1;
    uid_t uid = 0;
    rlim_t tasks = RLIM_INFINITY;
    for (int option; (option = getopt(argc, argv, "+e:lr:w:s:u:c:pk:m:f:n:t:")) != -1;) {
        unsigned long long number = optarg ? strtoull(optarg, NULL, 10) : 0;
        switch (option) {
        case 'e':
            error_fd = number;
            require(fcntl(error_fd, F_SETFD, FD_CLOEXEC) == 0, "fcntl");
            break;
        case 'l':
            rules = landlock_begin();
            break;
        case 'r':
        case 'w':
            landlock_allow(rules, optarg, option == 'w');
            break;
        case 's':
            children = number;
            break;
        case 'u':
            uid = number;
            break;
        case 'c':
            pin(number);
            break;
        case 'p':
            /* Where this is refused, the policy is already one that preempts nothing. */
            sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
            break;
        case 'k':
            open_counter(optarg);
            break;
        case 'm':
            limit(RLIMIT_AS, number);
            break;
        case 'f':
            limit(RLIMIT_FSIZE, number);
            break;
        case 'n':
            tasks = number;
            break;
        case 't':
            limit(RLIMIT_CPU, number);
            break;
        default:
            return 125;
        }
    }
    require(optind < argc, "no command");

    if (uid)
        become(uid);
    limit(RLIMIT_NPROC, tasks);
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_STACK, STACK_BYTES);
    limit(RLIMIT_NOFILE, 1024);
    drop_capabilities();
    /* After the change of user, which clears it. */
    require(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0, "pdeathsig");
    if (rules >= 0)
        landlock_enforce(rules);
    if (children >= 0)
        seccomp_enforce(children);
    execv(argv[optind], argv + optind);
    require(false, argv[optind]);
}
