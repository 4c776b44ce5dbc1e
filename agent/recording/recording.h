// What is recorded, and when: the recorder's options, the switch, and notes on the run.
#pragma once

#include "capture/writer.h"

// Chosen by the recorder, and passed in the environment. AgentEnvironment.java writes them.
struct agent_options {
    uint64_t capture_limit;
    uint64_t start_time; // the window of --delay and --duration
    uint64_t stop_time;
    uint64_t wait_for_profiler_start;
    uint64_t sample_period; // 0: no samples
    uint64_t stacks;
    uint64_t native_stacks;
    uint64_t all_calls;
    uint64_t serial_kernels;
    uint64_t unified_memory;
    uint64_t layers;
    uint64_t tensors; // 0, or a TENSORS of records.def
    uint64_t operators;
    uint64_t exact_shapes;
    uint64_t watch_steps;    // the capture's folder has a clock of steps
    uint64_t watch_launches; // even while another kind of mark counts the steps
    uint64_t windows;        // the GPU is traced only in the windows that the clock orders
    uint64_t standby;        // and between them nothing else is recorded either
    uint64_t only_child_of;  // a pid; 0 records all descendants
};
extern struct agent_options options;

// Held by the agent's threads while they use the dynamic linker, whose lock a forked child would inherit as taken.
extern os_lock no_fork;

// False where the recorder has passed none.
bool recording_read_options(void);
// Until the options are read again.
void recording_switch_off(void);
// The capture that was told of the open window is no longer this process's.
void recording_forget_window(void);
// Whether samples, ranges and collectives are wanted now.
bool agent_recording(void);
// Whether calls to a GPU API are wanted too.
bool agent_tracing(void);
// With the option `windows`, whether one is open.
extern atomic_bool in_traced_window;
// cudaProfilerStart and cudaProfilerStop.
void agent_profiler_switch(bool on);
void agent_notice(const char *code, const char *detail, uint64_t number);
void agent_setting(const char *name, const char *value);
// Writes the allow-listed variables again: a program may set them after it starts.
void agent_write_variables(void);
