#include "agent.h"

#include "capture/intern.h"
#include "samples/sampler.h"
#include "stacks/stacks.h"

#include <stdio.h>
#include <stdlib.h>

enum { COLLECT_PERIOD = 50 * MILLISECOND, MAX_COLLECTORS = 2, MAX_VALUE = 1024 };

// How long the end of the program waits for a vendor's library, which may be stuck or locked by the ending thread.
static const uint64_t DRAIN_DEADLINE = 3ULL * SECOND;

struct agent_options options;
os_lock no_fork;

static char folder[4096];
static char variables[4096];
static os_lock starting;
static bool tried_to_start;
static bool forked;
static _Atomic uint32_t owner_pid;

static atomic_bool profiler_on;
static atomic_bool window_open;

static agent_collector *_Atomic collectors[MAX_COLLECTORS];
static _Atomic os_thread collector_thread;
static _Atomic uint32_t collector_id;
static atomic_bool stopping;
static atomic_bool drain_wanted;
static os_signal wake_collector;
static os_signal drained;

static uint64_t option(const char *text, const char *name) {
    char key[64];
    snprintf(key, sizeof key, " %s=", name);
    const char *found = strstr(text, key);
    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

static bool read_options(void) {
    const char *text = os_variable("WARPLINE_AGENT_OPTIONS");
    const char *capture_folder = os_variable("WARPLINE_AGENT_CAPTURE");
    const char *names = os_variable("WARPLINE_AGENT_VARIABLES");
    if (!text || !capture_folder) {
        return false;
    }
    snprintf(folder, sizeof folder, "%s", capture_folder);
    snprintf(variables, sizeof variables, "%s", names ? names : "");
#define READ(name) options.name = option(text, #name)
    READ(capture_limit);
    READ(start_time);
    READ(stop_time);
    READ(wait_for_profiler_start);
    READ(sample_period);
    READ(stacks);
    READ(native_stacks);
    READ(all_calls);
    READ(serial_kernels);
    READ(unified_memory);
    READ(layers);
    READ(only_child_of);
    profiler_on = !options.wait_for_profiler_start;
    return true;
}

void agent_setting(const char *name, const char *value) {
    char text[MAX_VALUE];
    snprintf(text, sizeof text, "%s=%s", name, value);
    WRITE_WITH_TEXT(setting, text);
}

void agent_write_variables(void) {
    char name[128];
    int used = 0;
    for (const char *at = variables; sscanf(at, "%127s%n", name, &used) == 1; at += used) {
        const char *value = os_variable(name);
        if (value) {
            agent_setting(name, value);
        }
    }
}

void agent_notice(const char *code, const char *detail, uint64_t number) {
    WRITE_WITH_TEXT(notice, detail, .code_text = intern_text(code), .number = number);
}

static void write_command(void) {
    char *arguments = os_allocate(MAX_TAIL_BYTES);
    if (arguments) {
        uint64_t working_folder = intern_text(os_working_folder(arguments, MAX_TAIL_BYTES));
        size_t length = os_command_line(arguments, MAX_TAIL_BYTES);
        WRITE_WITH_TAIL(command, arguments, length, .parent_pid = os_parent_id(), .folder_text = working_folder);
        os_free(arguments, MAX_TAIL_BYTES);
    }
}

bool agent_recording(void) {
    bool open = profiler_on && capture;
    if (open && (options.start_time || options.stop_time)) {
        uint64_t now = os_now();
        open = now >= options.start_time && (!options.stop_time || now < options.stop_time);
    }
    if (open != window_open && atomic_exchange(&window_open, open) != open) {
        WRITE(window, .open = open);
    }
    return open;
}

void agent_profiler_switch(bool on) {
    if (options.wait_for_profiler_start) {
        profiler_on = on;
        agent_recording();
    }
}

static void collect(bool last) {
    for (int i = 0; i < MAX_COLLECTORS && collectors[i]; i++) {
        atomic_load (&collectors[i])(last);
    }
}

static void run_collector(void) {
    collector_id = os_thread_id();
    uint32_t wakes = 0;
    while (!stopping && !capture->abandoned) {
        os_wait(&wake_collector, wakes, os_now() + COLLECT_PERIOD);
        wakes = wake_collector;
        capture->last_alive_time = os_now();
        if (atomic_exchange(&drain_wanted, false)) {
            collect(true);
            os_wake(&drained);
        } else if (capture->ending == ENDING_NONE && !stopping) {
            agent_recording();
            collect(false);
            capture_reserve_ahead();
            if (os_lock_take_by(&no_fork, 0)) {
                stacks_discover();
                os_lock_release(&no_fork);
            }
        }
        if (os_only_agent_remains(agent_thread_count())) {
            // The last thread to end runs the exit handlers, and only this one has the program's descriptors.
            sampler_stop();
            return;
        }
    }
    if (capture->abandoned) {
        profiler_on = false;
        sampler_stop();
    }
}

void agent_start_threads(void) {
    if (owner_pid == os_process_id() && !collector_thread) {
        stopping = false;
        collector_thread = os_start_thread("warpline", run_collector);
        sampler_start();
    }
}

void agent_stop_threads(void) {
    os_thread thread = owner_pid == os_process_id() ? atomic_exchange(&collector_thread, 0) : 0;
    if (thread) {
        sampler_stop();
        stopping = true;
        os_wake(&wake_collector);
        os_join_thread(thread, os_now() + DRAIN_DEADLINE);
        // A joined thread stays in the kernel's count for a moment more.
        os_wait(&drained, drained, os_now() + MILLISECOND);
    }
}

int agent_thread_count(void) { return (collector_thread != 0) + sampler_is_running(); }

uint32_t agent_collector_thread_id(void) { return collector_id; }

bool agent_start(void) {
    os_lock_take(&starting);
    if (!tried_to_start) {
        tried_to_start = true;
        bool wanted =
            (folder[0] || read_options()) && (!options.only_child_of || options.only_child_of == os_parent_id());
        if (wanted && capture_open(folder, options.capture_limit)) {
            owner_pid = os_process_id();
            write_command();
            agent_recording();
            if (!forked) {
                agent_write_variables();
                stacks_discover();
            }
            agent_start_threads();
        }
    }
    os_lock_release(&starting);
    return capture != NULL;
}

bool agent_start_again(void) {
    os_lock_take(&starting);
    if (!owner_pid) {
        folder[0] = 0;
        tried_to_start = false;
        window_open = false;
        writer_forget_chunks();
        forget_definitions();
        // The stack walkers remember which libraries they have described.
        os_libraries_closed++;
    }
    os_lock_release(&starting);
    agent_watch_exit();
    return agent_start() && owner_pid;
}

void agent_stop_collecting(void) {
    agent_stop_threads();
    for (int i = 0; i < MAX_COLLECTORS; i++) {
        collectors[i] = NULL;
    }
}

void agent_stop(void) {
    if (owner_pid == os_process_id()) {
        profiler_on = false;
        agent_ending(ENDING_EXIT, 0);
        agent_stop_collecting();
        owner_pid = 0;
        capture_close();
        writer_forget_chunks();
    }
}

void agent_add_collector(agent_collector *collector) {
    for (int i = 0; i < MAX_COLLECTORS; i++) {
        agent_collector *found = NULL;
        if (atomic_compare_exchange_strong(&collectors[i], &found, collector)) {
            agent_watch_exit();
            stacks_discover();
            return;
        }
        if (found == collector) {
            return;
        }
    }
}

void agent_collect_soon(void) { os_wake(&wake_collector); }

static void drain(void) {
    if (!collectors[0] || capture->abandoned) {
        return;
    }
    if (!collector_thread || collector_id == os_thread_id()) {
        collect(true);
        return;
    }
    // On the collector's thread: this one may be in a signal handler, or inside the vendor's library.
    uint32_t seen = drained;
    drain_wanted = true;
    os_wake(&wake_collector);
    os_wait(&drained, seen, os_now() + DRAIN_DEADLINE);
}

void agent_wait_returned(void) {
    if (capture && capture->ending == ENDING_EXIT) {
        drain();
    }
}

void agent_ending(int how, uint32_t status) {
    // A child of vfork shares this memory, but is not the process that is recorded here.
    if (owner_pid != os_process_id()) {
        return;
    }
    capture->exit_status = status;
    if (atomic_exchange(&capture->ending, (uint64_t)how) == ENDING_NONE) {
        drain();
    }
    capture->last_alive_time = os_now();
}

void agent_exec_failed(void) {
    if (owner_pid == os_process_id()) {
        capture->ending = ENDING_NONE;
    }
}

static OS_THREAD_LOCAL bool holds_no_fork;

void agent_before_fork(void) { holds_no_fork = os_lock_take_by(&no_fork, os_now() + SECOND); }

void agent_after_fork_in_parent(void) {
    if (holds_no_fork) {
        os_lock_release(&no_fork);
    }
}

void agent_after_fork_in_child(void) {
    capture_forget();
    writer_forget_threads();
    forget_definitions();
    sampler_forget();
    // The parent's GPU runtimes are of no use here, and their locks may be held.
    for (int i = 0; i < MAX_COLLECTORS; i++) {
        collectors[i] = NULL;
    }
    starting = (os_lock){0};
    no_fork = (os_lock){0};
    tried_to_start = false;
    forked = true;
    owner_pid = 0;
    collector_thread = 0;
    collector_id = 0;
    drain_wanted = false;
    window_open = false;
}
