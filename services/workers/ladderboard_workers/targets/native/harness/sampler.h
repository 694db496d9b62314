/* Interrupts the calling thread by a timer, and notes where it was. It is a part of harness.c,
 * whose state it shares. A process that has sampled is never timed. */
#include "unwind.h"

#include <link.h>

#define SAMPLE_SIGNAL SIGPROF
#define MEAN_INTERVAL_NS 30000

static struct samples *samples;
static int sample_timer;
static uint64_t interval_state, due_cpu_ns;
static volatile bool in_sampled_call;
static call_function *volatile sampled_function;

/* It keeps step with no loop. */
static uint64_t random_interval(void) {
    return MEAN_INTERVAL_NS / 2 + splitmix_next(&interval_state) % MEAN_INTERVAL_NS;
}

/* An interval starts anew after each sample, so that the time of the handler falls on no function.
 * In a virtual machine, setting the timer can itself take as long as an interval, so that time is
 * added. An interval of 0 stops the timer. */
static void set_sample_timer(uint64_t interval_ns) {
    static uint64_t setting_ns = MEAN_INTERVAL_NS;
    struct itimerspec setting = {.it_value.tv_nsec = interval_ns ? interval_ns + setting_ns : 0};
    due_cpu_ns = nanoseconds(CLOCK_THREAD_CPUTIME_ID) + setting.it_value.tv_nsec;
    uint64_t start = nanoseconds(CLOCK_MONOTONIC);
    syscall(SYS_timer_settime, sample_timer, 0, &setting, NULL);
    uint64_t took = nanoseconds(CLOCK_MONOTONIC) - start;
    setting_ns = took < 2 * setting_ns ? took : 2 * setting_ns; /* it may have been preempted */
}

static bool follows_system_call(const ucontext_t *context) {
    uint64_t pc = PROGRAM_COUNTER(context);
#ifdef __x86_64__
    return (uint64_t)context->uc_mcontext.gregs[REG_RCX] == pc;
#else
    return pc % 4096 && ((const uint32_t *)pc)[-1] == 0xd4000001; /* svc 0 */
#endif
}

/* How long the signal had to wait for a system call to end. */
static uint64_t waited_ns(const ucontext_t *context) {
    static int64_t usual_ns = MEAN_INTERVAL_NS / 4;
    int64_t late_ns = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - due_cpu_ns;
    if (follows_system_call(context))
        return late_ns > usual_ns ? late_ns - usual_ns : 0;
    usual_ns += late_ns > usual_ns ? 500 : -500; /* towards the median */
    return 0;
}

static void on_sample_signal(int number, siginfo_t *info, void *context) {
    int saved = errno;
    uint64_t waited = waited_ns(context), used = samples->words;
    uint64_t missed = waited / MEAN_INTERVAL_NS; /* this sample stands for those too */
    if (in_sampled_call && used + MAX_FRAMES < MAX_WORDS) {
        samples->word[used] = unwind(samples, context, &samples->word[used + 1]);
        uint64_t size = 1 + samples->word[used], end = used + size;
        for (; missed > 0 && end + size <= MAX_WORDS; missed--, end += size)
            memcpy(&samples->word[end], &samples->word[used], size * sizeof *samples->word);
        samples->words = end;
    }
    set_sample_timer(waited ? MEAN_INTERVAL_NS - waited % MEAN_INTERVAL_NS : random_interval());
    errno = saved;
    (void)number, (void)info;
}

/* The worker drops the samples that fall in here, and knows it by this name. */
__attribute__((noinline)) static int call_sampled(uint8_t *out, const uint8_t *const *in,
                                                  size_t count) {
    in_sampled_call = true;
    int status = sampled_function(out, in, count);
    in_sampled_call = false;
    return status;
}

static int note_call_site(uint8_t *out, const uint8_t *const *in, size_t count) {
    (void)out, (void)in, (void)count;
    call_site = (uint64_t)__builtin_return_address(0);
    call_stack = (uint64_t)__builtin_dwarf_cfa();
    return 0;
}

static int note_module(struct dl_phdr_info *info, size_t size, void *unused) {
    for (int i = 0; i < info->dlpi_phnum && samples->modules < MAX_MODULES; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        __typeof__(*samples->module) *module = &samples->module[samples->modules++];
        module->bias = info->dlpi_addr;
        module->start = info->dlpi_addr + segment->p_vaddr;
        module->end = module->start + segment->p_memsz;
        strncpy(module->path, info->dlpi_name, sizeof module->path - 1);
    }
    (void)size, (void)unused;
    return 0;
}

static void start_sampler(void) {
    samples = at(EXCHANGE_BYTES);
    interval_state = seed;
    void *frame;
    backtrace(&frame, 1); /* loads the unwinder, which a handler must not do */
    const uint64_t chosen[] = {(uint64_t)memcpy, (uint64_t)memset, (uint64_t)memcmp,
                               (uint64_t)strlen, (uint64_t)memchr};
    memcpy(samples->string_function, chosen, sizeof chosen);
    struct sigaction on_fault = {.sa_handler = on_unwinding_fault,
                                 .sa_flags = SA_ONSTACK | SA_NODEFER};
    struct sigaction on_timer = {.sa_sigaction = on_sample_signal,
                                 .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigaction(SIGSEGV, &on_fault, NULL);
    sigaction(SIGBUS, &on_fault, NULL);
    sigaction(SAMPLE_SIGNAL, &on_timer, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = syscall(SYS_gettid);
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &sample_timer))
        abort();
}

static void sample_callee(void) {
    if (!samples)
        start_sampler();
    bool is_first = exchange->call == 0, is_last = exchange->call + 1 == exchange->calls;
    callee = call_sampled;
    if (is_first) {
        samples->words = samples->modules = 0;
        dl_iterate_phdr(note_module, NULL);
        sampled_function = note_call_site;
        time_callee();
        sampled_function = call_submission;
        set_sample_timer(random_interval());
    }
    time_callee();
    if (is_last || returned)
        set_sample_timer(0);
}
