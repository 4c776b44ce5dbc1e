// What all OpenCL commands share, and the wrappers of kernels, markers and waits.
#include "agent.h"
#include "capture/intern.h"
#include "memory/memory.h"
#include "opencl/opencl.h"
#include "platform/readable.h"
#include "step_clock.h"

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
                  const cl_event *waits, cl_event *event, uint64_t kernel_text, uint64_t size) {
    *command = (struct command){.call.name = name,
                                .call.role = role,
                                .recorded = agent_tracing(),
                                .queue = queue_of(queue),
                                .wait_count = waits ? wait_count : 0,
                                .waits = waits,
                                .event = event};
    if (!command->recorded) {
        if (role & ROLE_WAITS) {
            call_waits_untraced(true);
        }
        return;
    }
    if (command->queue && command->queue->described_in != capture) {
        describe_queue_once(queue);
    }
    command->call = (struct call){.name = name,
                                  .role = role | API_OPENCL << ROLE_API_SHIFT,
                                  .correlation = next_correlation(),
                                  .kernel_text = kernel_text,
                                  .size = size,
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
    begin(command, name, role, queue, wait_count, waits, event, 0, 0);
}

static void record_end(struct command *command, cl_int status) {
    cl_event event = status == CL_SUCCESS && command->event ? *command->event : NULL;
    bool program_has_event = command->event != &command->own_event;
    if (event && command->timed) {
        if (program_has_event) {
            next_for(event)->clRetainEvent(event);
        }
        await_result(&(struct awaited){event, command->start_marker, command->call.correlation,
                                       command->queue->in_order ? command->queue->id : 0});
    } else if (command->start_marker) {
        next_for(command->start_marker)->clReleaseEvent(command->start_marker);
    }
    call_end(&command->call, status, 0, program_has_event ? (uintptr_t)event : 0, command->waits,
             status == CL_SUCCESS ? command->wait_count : 0);
}

cl_int command_end(struct command *command, cl_int status) {
    if (command->recorded) {
        record_end(command, status);
    } else if (command->call.role & ROLE_WAITS) {
        call_waits_untraced(false);
    }
    // A driver may put off allocating a buffer until its first use.
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE && command->queue) {
        check_allocation(command->queue->device, MEMORY_UNKNOWN, status);
    }
    // A wait that is not recorded may cover commands that were.
    if (command->call.role & ROLE_WAITS || ((command->call.role & ROLE_MASK) == ROLE_KERNEL && launches_block())) {
        collect_after_wait();
    }
    if (command->call.role & ROLE_WAITS) {
        step_clock_watch(MARK_WAIT, command->call.name);
    }
    return status;
}

cl_int untimed_command_end(struct command *command, cl_int status) {
    if (command->recorded && status == CL_SUCCESS) {
        WRITE(opencl_untimed, );
    }
    return command_end(command, status);
}

uint64_t kernel_name(cl_kernel kernel) {
    char name[MAX_NAME];
    return next_for(kernel)->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) == CL_SUCCESS
               ? intern_bytes(name, strnlen(name, sizeof name))
               : 0;
}

// An enqueue leaves it to the queue's driver to refuse a bad kernel, but a question about one jumps through its table.
static bool has_same_driver(cl_kernel kernel, cl_command_queue queue) {
    const cl_icd_dispatch *kernels = *(cl_icd_dispatch **)kernel;
    const cl_icd_dispatch *queues = *(cl_icd_dispatch **)queue;
    void *get = NULL;
    return kernels == queues ||
           (os_read_memory(&get, (uintptr_t)kernels + offsetof(cl_icd_dispatch, clGetKernelInfo), sizeof get) &&
            get == queues->clGetKernelInfo);
}

static void mark_launch(cl_command_queue queue, cl_kernel kernel) {
    char name[MAX_NAME];
    if (next_for(kernel)->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) != CL_SUCCESS) {
        return;
    }
    enum clock_edge edge = step_clock_mark(MARK_LAUNCH, hash_bytes(name, strlen(name)), name);
    if (edge != EDGE_NONE) {
        next_for(queue)->clFinish(queue);
        step_clock_pass(edge);
    }
}

static void begin_kernel(struct command *command, const char *name, cl_command_queue queue, cl_kernel kernel,
                         uint64_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    if (kernel && queue && step_clock_wants_launches() && has_same_driver(kernel, queue)) {
        mark_launch(queue, kernel);
    }
    bool named = kernel && queue && agent_tracing() && has_same_driver(kernel, queue);
    begin(command, name, ROLE_KERNEL, queue, wait_count, waits, event, named ? kernel_name(kernel) : 0, size);
}

bool read_shape(struct opencl_kernel_record *shape, const struct queue *queue, cl_kernel kernel, cl_uint dimensions,
                const size_t *global, const size_t *local) {
    if (!queue || !global) {
        return false;
    }
    size_t sizes[2][3] = {{1, 1, 1}, {local != NULL, local != NULL, local != NULL}};
    for (cl_uint i = 0; i < dimensions && i < 3; i++) {
        sizes[0][i] = global[i];
        sizes[1][i] = local ? local[i] : 0;
    }
    cl_ulong local_memory = 0;
    next_for(kernel)->clGetKernelWorkGroupInfo(kernel, queue->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_memory,
                                               &local_memory, NULL);
    *shape = (struct opencl_kernel_record){.global_x = sizes[0][0],
                                           .global_y = sizes[0][1],
                                           .global_z = sizes[0][2],
                                           .local_x = sizes[1][0],
                                           .local_y = sizes[1][1],
                                           .local_z = sizes[1][2],
                                           .local_memory = local_memory};
    return true;
}

static void write_shape(const struct command *command, cl_kernel kernel, cl_uint dimensions, const size_t *global,
                        const size_t *local) {
    struct opencl_kernel_record shape;
    if (command->timed && read_shape(&shape, command->queue, kernel, dimensions, global, local)) {
        write_record(RECORD_opencl_kernel, &shape, sizeof shape, NULL, 0);
    }
}

static cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                            const size_t *global, const size_t *local, WAIT_PARAMETERS) {
    struct command command;
    bool has_size =
        global && dimensions >= 1 && dimensions <= 3 && is_readable((uintptr_t)global, dimensions * sizeof *global);
    uint64_t size = has_size ? hash_bytes(global, dimensions * sizeof *global) : 0;
    begin_kernel(&command, "clEnqueueNDRangeKernel", queue, kernel, size, wait_count, waits, event);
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
    begin_kernel(&command, "clEnqueueTask", queue, kernel, 0, wait_count, waits, event);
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

#define SHARING(function)                                                                                              \
    static cl_int wrapped_##function(cl_command_queue queue, cl_uint count, const cl_mem *objects, WAIT_PARAMETERS) {  \
        ENQUEUE(function, ROLE_OTHER, count, objects);                                                                 \
        return untimed_command_end(&command, status);                                                                  \
    }
SHARING(clEnqueueAcquireGLObjects)
SHARING(clEnqueueReleaseGLObjects)
SHARING(clEnqueueAcquireEGLObjectsKHR)
SHARING(clEnqueueReleaseEGLObjectsKHR)

void wrap_command_functions(cl_icd_dispatch *table) {
    WRAP(table, clEnqueueNDRangeKernel, enqueue_range);
    WRAP(table, clEnqueueTask, enqueue_task);
    WRAP(table, clEnqueueNativeKernel, enqueue_native);
    WRAP(table, clEnqueueMarkerWithWaitList, enqueue_marker);
    WRAP(table, clEnqueueBarrierWithWaitList, enqueue_barrier);
    WRAP(table, clEnqueueMarker, enqueue_old_marker);
    WRAP(table, clEnqueueBarrier, enqueue_old_barrier);
    WRAP(table, clEnqueueWaitForEvents, enqueue_wait);
    WRAP(table, clEnqueueAcquireGLObjects, wrapped_clEnqueueAcquireGLObjects);
    WRAP(table, clEnqueueReleaseGLObjects, wrapped_clEnqueueReleaseGLObjects);
    WRAP(table, clEnqueueAcquireEGLObjectsKHR, wrapped_clEnqueueAcquireEGLObjectsKHR);
    WRAP(table, clEnqueueReleaseEGLObjectsKHR, wrapped_clEnqueueReleaseEGLObjectsKHR);
    WRAP(table, clFinish, finish);
    WRAP(table, clWaitForEvents, wait_for_events);
}
