// What a worker can't see from Python: where its threads' CPU time goes, and where it crashed. It needs no perf.
#define _GNU_SOURCE
#include "../../agent/platform/processor.h"

#include <execinfo.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { MAX_SAMPLES = 100000, MAX_THREADS = 8, PERIOD_NS = 487000, CRASH_DEPTH = 64 };

// worker.py reads these. They have no stacks, since libgcc's unwinder crashes at some of PyTorch's instructions.
struct sample {
    uint64_t cpu_ns;
    uint64_t instruction;
} samples[MAX_SAMPLES];
atomic_int sample_count;

static timer_t timers[MAX_THREADS];
static uint64_t cpu_times[MAX_THREADS];
static int timer_count;

static uint64_t nanoseconds_on(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

// Timers on a CPU clock fire only at the kernel's ticks. So these go by the wall, and a sample weighs the CPU time
// used.
static void take_sample(int number, siginfo_t *info, void *context) {
    (void)number;
    uint64_t *last = &cpu_times[info->si_value.sival_int];
    uint64_t used = nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) - *last;
    int index = sample_count < MAX_SAMPLES - MAX_THREADS ? sample_count++ : MAX_SAMPLES - 1;
    samples[index] = (struct sample){used, OS_INTERRUPTED_REGISTERS(((ucontext_t *)context)->uc_mcontext).instruction};
    *last = nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
}

void start_sampling(int thread) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    event.sigev_value.sival_int = timer_count;
    event._sigev_un._tid = thread;
    if (timer_count < MAX_THREADS && timer_create(CLOCK_MONOTONIC, &event, &timers[timer_count]) == 0) {
        // The kernel's encoding of that thread's CPU clock.
        cpu_times[timer_count] = nanoseconds_on((clockid_t)(~(unsigned)thread << 3 | 6));
        timer_settime(timers[timer_count++], 0, &(struct itimerspec){{0, PERIOD_NS}, {0, PERIOD_NS}}, NULL);
    }
}

void stop_sampling(void) {
    while (timer_count > 0) {
        timer_delete(timers[--timer_count]);
    }
}

static void print_crash(int number) {
    void *stack[CRASH_DEPTH];
    backtrace_symbols_fd(stack, backtrace(stack, CRASH_DEPTH), STDERR_FILENO);
    raise(number);
}

__attribute__((constructor)) static void install(void) {
    // Its first call loads a library, which a handler must not.
    backtrace(&(void *){0}, 1);
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
    const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        sigaction(fatal[i], &(struct sigaction){.sa_handler = print_crash, .sa_flags = (int)SA_RESETHAND}, NULL);
    }
}
