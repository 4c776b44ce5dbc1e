// Clocks, waits and threads.
#include "platform/linux.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { UNSHARE_FLAG_OF_CLOSE_RANGE = 2, CLOSE_RANGE_CALL = 436 };

uint64_t os_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

uint32_t os_process_id(void) { return (uint32_t)getpid(); }

uint32_t os_parent_id(void) { return (uint32_t)getppid(); }

uint32_t os_thread_id(void) { return (uint32_t)syscall(SYS_gettid); }

size_t os_command_line(char *buffer, size_t size) { return os_read_file("/proc/self/cmdline", buffer, size); }

const char *os_working_folder(char *buffer, size_t size) { return getcwd(buffer, size); }

const char *os_variable(const char *name) { return getenv(name); }

bool os_wait(os_signal *signal, uint32_t seen, uint64_t deadline) {
    KEEP_ERRNO;
    struct timespec until = {(time_t)(deadline / SECOND), (long)(deadline % SECOND)};
    while (*signal == seen && os_now() < deadline) {
        syscall(SYS_futex, signal, FUTEX_WAIT_BITSET_PRIVATE, seen, &until, NULL, FUTEX_BITSET_MATCH_ANY);
    }
    return *signal != seen;
}

void os_wake_unchanged(os_signal *signal) {
    KEEP_ERRNO;
    syscall(SYS_futex, signal, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static void *run_thread(void *run) {
    ((void (*)(void))run)();
    return NULL;
}

os_thread os_start_thread(const char *name, void (*run)(void)) {
    KEEP_ERRNO;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    // A JVM handles these itself on a thread that is attached to it.
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread = 0;
    if (pthread_create(&thread, NULL, run_thread, (void *)run) == 0) {
        pthread_setname_np(thread, name);
    } else {
        thread = 0;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}

bool os_join_thread(os_thread thread, uint64_t deadline) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    uint64_t now = os_now();
    until.tv_sec += 1 + (time_t)(deadline > now ? (deadline - now) / SECOND : 0);
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

void os_use_private_descriptors(void) {
    KEEP_ERRNO;
    syscall(CLOSE_RANGE_CALL, 0, ~0U, UNSHARE_FLAG_OF_CLOSE_RANGE);
}

static pthread_key_t exit_key;
static void (*_Atomic exit_callback)(void *);
static atomic_bool main_thread_ended;

static void on_thread_exit(void *argument) {
    if (os_thread_id() == os_process_id()) {
        main_thread_ended = true;
    }
    atomic_load (&exit_callback)(argument);
}

static void create_exit_key(void) { pthread_key_create(&exit_key, on_thread_exit); }

void os_at_thread_exit(void (*callback)(void *), void *argument) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    exit_callback = callback;
    pthread_once(&once, create_exit_key);
    pthread_setspecific(exit_key, argument);
}

const char *linux_stat_field(const char *stat, int field) {
    // The second field is the name, which may hold anything.
    const char *at = strrchr(stat, ')');
    for (int passed = 2; at && passed < field; passed++) {
        at = strchr(at + 1, ' ');
    }
    return at ? at + 1 : NULL;
}

bool os_only_agent_remains(int own_threads) {
    char stat[1024];
    if (!main_thread_ended || !os_read_file("/proc/self/stat", stat, sizeof stat)) {
        return false;
    }
    const char *state = linux_stat_field(stat, STAT_STATE);
    const char *threads = linux_stat_field(stat, STAT_THREADS);
    // The main thread stays in the count as a zombie.
    return threads && *state == 'Z' && strtol(threads, NULL, 10) <= own_threads + 1;
}
