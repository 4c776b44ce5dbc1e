// How the files of the OpenCL source call each other.
#pragma once

#include "calls.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

// The functions behind ours, for any OpenCL object.
const cl_icd_dispatch *next_for(const void *object);

// Puts a wrapper in place where the table has that function.
#define WRAP(table, name, wrapper) ((table)->name = (table)->name ? (wrapper) : NULL)
void wrap_queue_functions(cl_icd_dispatch *table);
void wrap_command_functions(cl_icd_dispatch *table);
void wrap_transfer_functions(cl_icd_dispatch *table);
void wrap_resource_functions(cl_icd_dispatch *table);
void wrap_blocking_functions(cl_icd_dispatch *table);

// Whether to get in between though nothing is recorded: to block launches, or to be ready to record later.
bool opencl_wanted_unrecorded(void);
cl_int wait_if_blocking(cl_command_queue queue, cl_int status);

struct queue {
    _Atomic(cl_command_queue) handle;
    uint64_t id;
    cl_device_id device;
    bool in_order;
    // Profiling is on for Warpline alone, and the program must not see it.
    bool hides_profiling;
    cl_queue_properties asked[16];
    size_t asked_bytes;
    cl_command_queue_properties properties;
    const struct capture_header *_Atomic described_in;
};

// NULL for a queue that is not timed.
const struct queue *queue_of(cl_command_queue handle);
// A queue may be older than the capture.
void describe_queue_once(cl_command_queue handle);

// An enqueue in progress. `event` is what to pass on in place of the program's own argument.
struct command {
    struct call call;
    bool recorded;
    bool timed; // recorded, and work whose times are wanted
    const struct queue *queue;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
    cl_event own_event;
};

void command_begin(struct command *command, const char *name, uint64_t role, cl_command_queue queue, cl_uint wait_count,
                   const cl_event *waits, cl_event *event);
cl_int command_end(struct command *command, cl_int status);

// Nearly every enqueue starts with the queue and ends with these.
#define WAIT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define WAIT_ARGUMENTS wait_count, waits, command.event

// Begins `command` and makes the call, whose middle arguments follow the role, leaving its result in `status`.
#define ENQUEUE(function, role, ...)                                                                                   \
    struct command command;                                                                                            \
    command_begin(&command, #function, role, queue, wait_count, waits, event);                                         \
    cl_int status = next_for(queue)->function(queue, ##__VA_ARGS__, WAIT_ARGUMENTS)

// Keeps an event, whose reference it now owns, until its times can be read.
void await_result(cl_event event, uint64_t correlation, const struct queue *queue);
void collect_results(bool last);
void collect_after_wait(void);
void await_all_results(uint64_t deadline);
