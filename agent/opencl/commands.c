// What all OpenCL commands share, and the wrappers of kernels, markers and waits.
#include "agent.h"
#include "capture/intern.h"
#include "opencl/opencl.h"

enum { CORRELATION_BATCH = 1024, MAX_NAME = 4096 };

// Threads take their numbers in batches, so as not to share a counter on every call.
static uint64_t next_correlation(void) {
    static _Atomic uint64_t batches;
    static OS_THREAD_LOCAL uint64_t last;
    if (last % CORRELATION_BATCH == 0) {
        last = batches++ * CORRELATION_BATCH;
    }
    return ++last;
}

static void begin(struct command *command, const char *name, uint64_t role, cl_command_queue queue, cl_uint wait_count,
                  const cl_event *waits, cl_event *event, uint64_t kernel_text) {
    *command = (struct command){.recorded = agent_recording(),
                                .queue = queue_of(queue),
                                .wait_count = waits ? wait_count : 0,
                                .waits = waits,
                                .event = event};
    if (!command->recorded) {
        return;
    }
    if (command->queue && command->queue->described_in != capture) {
        describe_queue_once(queue);
    }
    command->call = (struct call){.name = name,
                                  .role = role | ROLE_API_OPENCL,
                                  .correlation = next_correlation(),
                                  .kernel_text = kernel_text,
                                  .stream = command->queue ? command->queue->id : 0};
    uint64_t kind = role & ROLE_MASK;
    command->timed = command->queue && kind >= ROLE_KERNEL && kind <= ROLE_MIGRATE;
    if (command->timed && !event) {
        command->event = &command->own_event;
    }
    call_begin(&command->call);
}

void command_begin(struct command *command, const char *name, uint64_t role, cl_command_queue queue, cl_uint wait_count,
                   const cl_event *waits, cl_event *event) {
    begin(command, name, role, queue, wait_count, waits, event, 0);
}

cl_int command_end(struct command *command, cl_int status) {
    if (!command->recorded) {
        return status;
    }
    cl_event event = status == CL_SUCCESS && command->event ? *command->event : NULL;
    bool program_has_event = command->event != &command->own_event;
    if (event && command->timed) {
        if (program_has_event) {
            next_for(event)->clRetainEvent(event);
        }
        await_result(event, command->call.correlation, command->queue);
    }
    call_end(&command->call, status, 0, program_has_event ? (uintptr_t)event : 0, command->waits,
             status == CL_SUCCESS ? command->wait_count : 0);
    if (command->call.role & ROLE_WAITS) {
        collect_after_wait();
    }
    return status;
}

static void begin_kernel(struct command *command, const char *name, cl_command_queue queue, cl_kernel kernel,
                         cl_uint wait_count, const cl_event *waits, cl_event *event) {
    char function[MAX_NAME];
    bool named = kernel && agent_recording() &&
                 next_for(queue)->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof function, function, NULL) ==
                     CL_SUCCESS;
    begin(command, name, ROLE_KERNEL, queue, wait_count, waits, event, named ? intern_text(function) : 0);
}

static void write_shape(const struct command *command, cl_kernel kernel, cl_uint dimensions, const size_t *global,
                        const size_t *local) {
    if (!command->timed || !global) {
        return;
    }
    size_t sizes[2][3] = {{1, 1, 1}, {local != NULL, local != NULL, local != NULL}};
    for (cl_uint i = 0; i < dimensions && i < 3; i++) {
        sizes[0][i] = global[i];
        sizes[1][i] = local ? local[i] : 0;
    }
    cl_ulong local_memory = 0;
    next_for(kernel)->clGetKernelWorkGroupInfo(kernel, command->queue->device, CL_KERNEL_LOCAL_MEM_SIZE,
                                               sizeof local_memory, &local_memory, NULL);
    WRITE(opencl_kernel, .global_x = sizes[0][0], .global_y = sizes[0][1], .global_z = sizes[0][2],
          .local_x = sizes[1][0], .local_y = sizes[1][1], .local_z = sizes[1][2], .local_memory = local_memory);
}

static cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                            const size_t *global, const size_t *local, WAIT_PARAMETERS) {
    struct command command;
    begin_kernel(&command, "clEnqueueNDRangeKernel", queue, kernel, wait_count, waits, event);
    cl_int status =
        next_for(queue)->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, WAIT_ARGUMENTS);
    if (status == CL_SUCCESS) {
        write_shape(&command, kernel, dimensions, global, local);
    }
    return command_end(&command, wait_if_blocking(queue, status));
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, WAIT_PARAMETERS) {
    const size_t one = 1;
    struct command command;
    begin_kernel(&command, "clEnqueueTask", queue, kernel, wait_count, waits, event);
    cl_int status = next_for(queue)->clEnqueueTask(queue, kernel, WAIT_ARGUMENTS);
    if (status == CL_SUCCESS) {
        write_shape(&command, kernel, 1, &one, &one);
    }
    return command_end(&command, wait_if_blocking(queue, status));
}

static cl_int enqueue_native(cl_command_queue queue, void (*function)(void *), void *arguments, size_t size,
                             cl_uint buffer_count, const cl_mem *buffers, const void **places, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueNativeKernel, ROLE_KERNEL, function, arguments, size, buffer_count, buffers, places);
    return command_end(&command, wait_if_blocking(queue, status));
}

static cl_int enqueue_marker(cl_command_queue queue, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueMarkerWithWaitList, ROLE_MARKER);
    return command_end(&command, status);
}

static cl_int enqueue_barrier(cl_command_queue queue, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueBarrierWithWaitList, ROLE_BARRIER);
    return command_end(&command, status);
}

static cl_int enqueue_old_marker(cl_command_queue queue, cl_event *event) {
    struct command command;
    command_begin(&command, "clEnqueueMarker", ROLE_MARKER, queue, 0, NULL, event);
    return command_end(&command, next_for(queue)->clEnqueueMarker(queue, event));
}

static cl_int enqueue_old_barrier(cl_command_queue queue) {
    struct command command;
    command_begin(&command, "clEnqueueBarrier", ROLE_BARRIER, queue, 0, NULL, NULL);
    return command_end(&command, next_for(queue)->clEnqueueBarrier(queue));
}

static cl_int enqueue_wait(cl_command_queue queue, cl_uint count, const cl_event *events) {
    struct command command;
    command_begin(&command, "clEnqueueWaitForEvents", ROLE_BARRIER, queue, count, events, NULL);
    return command_end(&command, next_for(queue)->clEnqueueWaitForEvents(queue, count, events));
}

static cl_int finish(cl_command_queue queue) {
    struct command command;
    command_begin(&command, "clFinish", ROLE_STREAM_WAIT | ROLE_WAITS, queue, 0, NULL, NULL);
    return command_end(&command, next_for(queue)->clFinish(queue));
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
    struct command command;
    command_begin(&command, "clWaitForEvents", ROLE_EVENT_WAIT | ROLE_WAITS, NULL, count, events, NULL);
    return command_end(&command, next_for(count && events ? events[0] : NULL)->clWaitForEvents(count, events));
}

void wrap_command_functions(cl_icd_dispatch *table) {
    WRAP(table, clEnqueueNDRangeKernel, enqueue_range);
    WRAP(table, clEnqueueTask, enqueue_task);
    WRAP(table, clEnqueueNativeKernel, enqueue_native);
    WRAP(table, clEnqueueMarkerWithWaitList, enqueue_marker);
    WRAP(table, clEnqueueBarrierWithWaitList, enqueue_barrier);
    WRAP(table, clEnqueueMarker, enqueue_old_marker);
    WRAP(table, clEnqueueBarrier, enqueue_old_barrier);
    WRAP(table, clEnqueueWaitForEvents, enqueue_wait);
    WRAP(table, clFinish, finish);
    WRAP(table, clWaitForEvents, wait_for_events);
}
