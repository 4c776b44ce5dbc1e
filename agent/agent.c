#include "agent.h"

#include "capture/intern.h"
#include "collector.h"
#include "operators/operators.h"
#include "samples/sampler.h"
#include "stacks/stacks.h"
#include "step_clock.h"
#include "tracing.h"

#include <stdio.h>

static char folder[4096];
static os_lock starting;
static bool tried_to_start;
static bool forked;
static atomic_bool confined;
static _Atomic uint32_t owner_pid;

// A child of vfork shares this memory, but is not the process that is recorded here.
bool agent_records_this_process(void) { return owner_pid && owner_pid == os_process_id(); }

static bool read_options(void) {
    const char *capture_folder = os_variable("WARPLINE_AGENT_CAPTURE");
    if (!capture_folder || !recording_read_options()) {
        return false;
    }
    snprintf(folder, sizeof folder, "%s", capture_folder);
    return true;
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

bool agent_start(void) {
    if (confined) {
        return false;
    }
    os_lock_take(&starting);
    if (!tried_to_start) {
        tried_to_start = true;
        bool wanted =
            (folder[0] || read_options()) && (!options.only_child_of || options.only_child_of == os_parent_id());
        if (wanted && capture_open(folder, options.capture_limit)) {
            owner_pid = os_process_id();
            write_command();
            step_clock_open(folder);
            agent_recording();
            if (!forked) {
                agent_write_variables();
                stacks_discover();
            }
            collector_start();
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
        recording_forget_window();
        step_clock_forget();
        windows_forget();
        writer_forget_chunks();
        forget_definitions();
        operators_forget();
        // The stack walkers remember which libraries they have described.
        os_libraries_closed++;
    }
    os_lock_release(&starting);
    agent_watch_exit();
    return agent_start() && owner_pid;
}

void agent_stop(void) {
    if (agent_records_this_process()) {
        recording_switch_off();
        agent_ending(ENDING_EXIT, 0);
        agent_stop_collecting();
        owner_pid = 0;
        capture_close();
        writer_forget_chunks();
    }
}

void agent_wait_returned(void) {
    if (capture && capture->ending == ENDING_EXIT) {
        collector_drain();
    }
}

void agent_ending(int how, uint32_t status) {
    if (!agent_records_this_process()) {
        return;
    }
    capture->exit_status = status;
    if (atomic_exchange(&capture->ending, (uint64_t)how) == ENDING_NONE) {
        collector_drain();
    }
    capture->last_alive_time = os_now();
}

void agent_exec_failed(void) {
    if (agent_records_this_process()) {
        capture->ending = ENDING_NONE;
    }
}

void agent_confined(void) {
    confined = true;
    recording_switch_off();
    recording_forget_window();
    owner_pid = 0;
    capture->abandoned = 1;
    // As after exec, the recording ends in order and with no exit status.
    capture->ending = ENDING_EXEC;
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
    if (!confined) {
        forget_definitions();
        operators_forget();
        sampler_forget();
    }
    collector_forget();
    step_clock_forget();
    windows_forget();
    starting = (os_lock){0};
    no_fork = (os_lock){0};
    tried_to_start = false;
    forked = true;
    owner_pid = 0;
    recording_forget_window();
}
