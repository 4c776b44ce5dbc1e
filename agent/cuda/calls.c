// Records calls to the CUDA runtime and driver, through CUPTI's callbacks on the calling thread.
#include "calls.h"
#include "agent.h"
#include "capture/intern.h"
#include "cuda/cuda.h"
#include "cuda/functions.h"
#include "cuda/subscription.h"
#include "cuda/switches.h"
#include "memory/memory.h"
#include "operators/operators.h"
#include "stacks/autograd.h"
#include "stacks/stacks.h"
#include "step_clock.h"

enum { STREAM_CACHE = 4, STREAM_IN_CONFIGURATION = 4, INSTANTIATE_FOR_DEVICE = 4, OUT_OF_MEMORY = 2 };

static const uint64_t MAX_COPY_BYTES = 1ULL << 40;
static const struct function UNLISTED = {.stream = NO_ARGUMENT, .event = NO_ARGUMENT};

static struct known_function {
    const struct function *function;
    uint32_t role;
    int16_t stream;
    bool per_thread_stream;
    bool names_context;
    bool reads_back;
} known[DOMAIN_RUNTIME + 1][MAX_CALLBACK_ID];

// A stream's handle may be used again once it or its context is destroyed.
static _Atomic uint64_t stream_generation = 1;

// The runtime calls the driver; only the outermost call is the program's.
static OS_THREAD_LOCAL struct {
    int depth;
    // The depth counts for this capture alone: one that ends during a call never hears of its return.
    const struct capture_header *counted_in;
    const struct known_function *outermost; // kept only among windows
    bool recorded;
    bool located; // `call` has its stack, whether or not it is recorded
    bool is_spare;
    bool lacks_context;
    uint64_t flags;
    struct call call;
    struct {
        uint64_t key;
        uint64_t id;
    } streams[STREAM_CACHE];
} current;

static struct known_function describe(const struct function *function, int domain, const char *name) {
    bool is_driver = domain == DOMAIN_DRIVER;
    bool moves_memory = function->role == ROLE_COPY || function->role == ROLE_MEMSET;
    bool is_async = strstr(name, "Async") != NULL;
    // The driver's launches and copies have one word fewer before the stream than the runtime's.
    bool is_shorter =
        is_driver && function->stream > 0 && (function->role == ROLE_KERNEL || function->role == ROLE_COPY);
    return (struct known_function){
        .function = function,
        .role = function->role | (is_driver ? ROLE_API_DRIVER : 0) |
                (function->role == ROLE_COPY && !is_async ? ROLE_WAITS : 0),
        .stream = (int16_t)(moves_memory && !is_async ? DEFAULT_STREAM : function->stream - is_shorter),
        .per_thread_stream = strstr(name, "_pt") != NULL,
        .names_context = strcmp(name, "cuCtxSynchronize_v2") == 0,
        .reads_back = strstr(name, "DtoH") != NULL};
}

// A wait is never in the middle of launching, and may be long.
static bool only_waits(const struct function *function) { return (function->role & ROLE_WAITS) != 0; }

// The rest stay on: waits and graph launches mark steps, and allocations and captures outlive a window.
static bool is_frequent(const struct function *function) {
    uint32_t role = function->role;
    return function == &UNLISTED || (role >= ROLE_KERNEL && role <= ROLE_MEMSET) || role == ROLE_EVENT_RECORD ||
           role == ROLE_STREAM_WAIT_EVENT;
}

void cuda_calls_enable(void) {
    for (int domain = DOMAIN_DRIVER; domain <= DOMAIN_RUNTIME; domain++) {
        for (uint32_t id = 1; id < MAX_CALLBACK_ID; id++) {
            const char *name = NULL;
            if (cupti.GetCallbackName(domain, id, &name) != 0 || !name || strlen(name) < 4) {
                continue;
            }
            const struct function *function = cuda_function_named(name);
            if (function || options.all_calls) {
                known[domain][id] = describe(function ? function : &UNLISTED, domain, name);
                subscription_add(domain, id, !options.windows || !is_frequent(known[domain][id].function));
            }
        }
    }
}

void cuda_calls_switch(bool on) {
    for (int domain = DOMAIN_DRIVER; domain <= DOMAIN_RUNTIME; domain++) {
        for (uint32_t id = 1; id < MAX_CALLBACK_ID; id++) {
            if (known[domain][id].function && is_frequent(known[domain][id].function)) {
                subscription_switch(domain, id, on);
            }
        }
    }
}

void cuda_forget_streams(void) { stream_generation++; }

static uint64_t argument(const struct api_call *call, int word) {
    return call->parameters ? ((const uint64_t *)call->parameters)[word] : 0;
}

static uint64_t device_of(void *context) {
    uint32_t device = 0;
    if (context) {
        cupti.GetDeviceId(context, &device);
    }
    return device;
}

static uint64_t identify_stream(void *context, uint64_t handle, bool per_thread) {
    uint32_t id = 0;
    uint32_t context_id = 0;
    if (cupti.GetStreamIdEx(context, (void *)handle, per_thread, &id) != 0 || id == 0) {
        return 0;
    }
    cupti.GetContextId(context, &context_id);
    uint64_t stream = (uint64_t)context_id << 32 | id;
    uint64_t definition = hash_step(RECORD_cuda_stream, stream);
    if (!is_defined(definition) && WRITE(cuda_stream, .stream = stream, .device = device_of(context))) {
        mark_defined(definition);
    }
    return stream;
}

// The stream that a call names, or 0.
static uint64_t stream_of(const struct known_function *entry, const struct api_call *call) {
    void *context = entry->names_context && argument(call, 0) ? (void *)argument(call, 0) : call->context;
    if (entry->stream == NO_ARGUMENT || !context) {
        return 0;
    }
    uint64_t handle = 0;
    if (entry->stream == IN_CONFIGURATION) {
        handle = argument(call, 0) ? ((const uint64_t *)argument(call, 0))[STREAM_IN_CONFIGURATION] : 0;
    } else if (entry->stream != DEFAULT_STREAM) {
        handle = argument(call, entry->stream);
    }
    uint64_t key = hash_step(hash_step(stream_generation * 2 + entry->per_thread_stream, handle), (uintptr_t)context);
    __auto_type cached = &current.streams[key % STREAM_CACHE];
    if (cached->key != key) {
        cached->key = key;
        cached->id = identify_stream(context, handle, entry->per_thread_stream);
    }
    return cached->id;
}

// Until a thread has a context, CUPTI leaves the symbol's pointer unset.
static uint64_t kernel_of(const struct known_function *entry, const struct api_call *call) {
    return entry->function->role == ROLE_KERNEL && call->context
               ? cuda_kernel_name(call->symbol, argument(call, entry->stream == IN_CONFIGURATION))
               : 0;
}

// A grid and a block fill three words. A copy's bytes are its third argument, where that is no address.
static uint64_t size_of(const struct known_function *entry, const struct api_call *call) {
    if (entry->function->role != ROLE_KERNEL) {
        return entry->stream > 2 && argument(call, 2) < MAX_COPY_BYTES ? argument(call, 2) : 0;
    }
    const uint64_t *words = entry->stream == IN_CONFIGURATION       ? (const uint64_t *)argument(call, 0)
                            : entry->stream > 0 && call->parameters ? (const uint64_t *)call->parameters + 1
                                                                    : NULL;
    return words ? hash_bytes(words, 3 * sizeof *words) : 0;
}

// Returns whether the call is recorded.
static bool enter_among_windows(const struct known_function *entry, const struct api_call *call) {
    current.outermost = entry;
    if (!only_waits(entry->function)) {
        bool is_recorded = switches_hold_call();
        current.is_spare = entry->function->role == ROLE_GRAPH && switches_begin_graph(argument(call, 0), is_recorded);
        return is_recorded;
    }
    call_waits_untraced(true);
    return agent_tracing();
}

static void leave_among_windows(const struct function *function, int status) {
    if (only_waits(function)) {
        call_waits_untraced(false);
    } else if (current.recorded) {
        switches_release_call();
    } else if (current.is_spare) {
        switches_end_spare_launch();
    }
    if (function->action == ENDS_CAPTURE || (function->action == BEGINS_CAPTURE && status != 0)) {
        switches_count_capture(-1);
    }
    // A call that outlasts its window may have switched the observer on again.
    if ((current.located || function->action == ENDS_CAPTURE) && !in_traced_window && !switches_are_capturing()) {
        operators_rest();
    }
}

// A callback may be switched between a call's entry and its exit, so the two can't simply be counted.
static void mend_depth(const struct known_function *entry, const struct api_call *call) {
    if (call->is_exit) {
        current.depth = entry == current.outermost ? 1 : 2;
    } else if (!current.recorded && is_frequent(current.outermost->function) && !switches_are_capturing()) {
        current.depth = 0;
    }
}

static void enter(const struct known_function *entry, const struct api_call *call) {
    const struct function *function = entry->function;
    if (function->action == STARTS_PROFILER) {
        agent_profiler_switch(true);
    }
    // Before the call, since another thread may be given the address before it returns.
    if (function->action == FREES && argument(call, 0)) {
        WRITE(release, .address = argument(call, 0));
    }
    // Among windows a kernel is no mark, since most of its launches are not seen.
    if ((options.watch_steps && function->role == ROLE_GRAPH) || (!options.windows && step_clock_wants_launches())) {
        cuda_mark_launch(function->role, kernel_of(entry, call), call->symbol);
    }
    if (function->action == BEGINS_CAPTURE) {
        switches_count_capture(1);
    }
    current.flags = 0;
    current.recorded = options.windows ? enter_among_windows(entry, call) : agent_recording();
    // A graph's nodes get their operators even between windows, since it may be replayed in one.
    current.located = current.recorded || (switches_are_capturing() && !only_waits(function));
    if (current.located) {
        if (function->action == BEGINS_CAPTURE) {
            operators_expect();
        }
        current.call = (struct call){.name = call->function,
                                     .role = entry->role,
                                     .correlation = call->correlation,
                                     .kernel_text = kernel_of(entry, call),
                                     .stream = stream_of(entry, call),
                                     .size = size_of(entry, call),
                                     .event = function->event != NO_ARGUMENT ? argument(call, function->event) : 0};
    }
    if (current.recorded) {
        call_begin(&current.call);
    } else if (current.located) {
        call_locate(&current.call);
    }
    current.lacks_context = current.recorded && !call->context && entry->stream != NO_ARGUMENT;
}

// A thread's first call to the runtime has no context yet, but the driver's call that does its work has.
static void enter_nested(const struct known_function *entry, const struct api_call *call) {
    if (current.lacks_context && (entry->role & ROLE_MASK) == (current.call.role & ROLE_MASK)) {
        current.lacks_context = false;
        WRITE(call_detail, .kernel_text = kernel_of(entry, call), .stream = stream_of(entry, call));
    }
}

// What a call that has succeeded tells of the program's call, which it is or is inside.
static uint64_t flags_of(const struct known_function *entry, const struct api_call *call) {
    switch (entry->function->action) {
    case INSTANTIATES: return argument(call, 2) & INSTANTIATE_FOR_DEVICE ? CALL_DEVICE_GRAPH : 0;
    case INSTANTIATES_WITH:
        return argument(call, 2) && *(const uint64_t *)argument(call, 2) & INSTANTIATE_FOR_DEVICE ? CALL_DEVICE_GRAPH
                                                                                                  : 0;
    case CREATES_CONDITION: return CALL_GRAPH_CONDITION;
    default: return entry->reads_back ? CALL_READ_BACK : 0;
    }
}

static void write_allocation(const struct function *function, const struct api_call *call) {
    uint64_t address = function->action == REGISTERS ? argument(call, 0) : *(const uint64_t *)argument(call, 0);
    uint64_t bytes = function->action == ALLOCATES_PITCHED ? *(const size_t *)argument(call, 1) * argument(call, 3)
                                                           : argument(call, 1);
    if (address) {
        WRITE(allocate, .address = address, .bytes = bytes, .memory = function->memory,
              .device = device_of(call->context), .stack = current.recorded ? current.call.stack : 0);
    }
}

static void write_failure(const struct function *function, const struct api_call *call) {
    uint64_t bytes = function->action == ALLOCATES_PITCHED              ? argument(call, 2) * argument(call, 3)
                     : function->memory || function->action == RESERVES ? argument(call, 1)
                                                                        : MEMORY_UNKNOWN;
    bool is_pinned = function->memory == MEMORY_PINNED;
    struct memory_failure_record failure =
        memory_failure_of(ALLOCATOR_API, API_CUDA, is_pinned ? MEMORY_HOST : device_of(call->context), bytes);
    if (!is_pinned) {
        // The question is not one of the program's calls.
        current.depth++;
        memory_read_cuda_device(&failure);
        current.depth--;
    }
    memory_failed(&failure, call->function);
}

static void leave(const struct function *function, const struct api_call *call, int status) {
    if (status == OUT_OF_MEMORY && function != &UNLISTED) {
        write_failure(function, call);
    }
    if (status == 0 && function->memory && argument(call, 0)) {
        write_allocation(function, call);
    }
    if (current.recorded) {
        call_end(&current.call, status, current.flags, 0, NULL, 0);
        if (function->role >= ROLE_KERNEL && function->role <= ROLE_GRAPH) {
            cuda_activity_after_launch();
        }
        if (status == 0 && current.call.role & ROLE_WAITS) {
            cuda_activity_after_wait();
        }
    }
    if (options.windows) {
        leave_among_windows(function, status);
    }
    if (options.watch_steps && only_waits(function)) {
        step_clock_watch(MARK_WAIT, call->function);
    }
    if (function->action == STOPS_PROFILER) {
        agent_profiler_switch(false);
    }
}

// The runtime creates its context inside whichever call comes first, and that time is start-up, not the call's.
static void note_context_creation(const struct api_call *call) {
    uint64_t source = intern_text("compile");
    if (call->is_exit) {
        WRITE(range_end, .domain_text = source);
    } else {
        WRITE_WITH_TEXT(range_begin, "context: CUDA", .domain_text = source, .source_text = source);
    }
}

void cuda_on_call(int domain, uint32_t id, const struct api_call *call) {
    const struct known_function *entry = domain <= DOMAIN_RUNTIME && id < MAX_CALLBACK_ID ? &known[domain][id] : NULL;
    if (!entry || !entry->function) {
        return;
    }
    if (entry->function->action == CREATES_CONTEXT) {
        note_context_creation(call);
    }
    if (current.counted_in != capture) {
        current.counted_in = capture;
        current.depth = 0;
    }
    if (options.windows && current.depth > 0 && current.outermost) {
        mend_depth(entry, call);
    }
    if (!call->is_exit) {
        (current.depth++ == 0 ? enter : enter_nested)(entry, call);
    } else if (current.depth > 0) {
        int status = call->status ? *call->status : 0;
        current.flags |= status == 0 ? flags_of(entry, call) : 0;
        if (--current.depth == 0) {
            leave(entry->function, call, status);
        }
    }
}

void cuda_on_graph_node(bool cloned, const struct graph_event *event) {
    uint64_t node = 0;
    uint64_t original = 0;
    current.flags |= CALL_CAPTURED;
    if (!event || cupti.GetGraphNodeId(event->node, &node) != 0) {
        return;
    }
    if (cloned) {
        cupti.GetGraphNodeId(event->original_node, &original);
        WRITE(cuda_graph_node, .node = node, .original = original);
    } else {
        // Even while nothing is recorded: the graph may be replayed later.
        uint64_t autograd = autograd_position();
        bool in_call = current.depth > 0 && current.located;
        uint64_t stack = in_call ? current.call.stack : stack_of_this_call(autograd);
        uint64_t operator_id = in_call ? current.call.operator_id : 0;
        WRITE_WITH_TAIL(cuda_graph_node, &operator_id, operator_id ? sizeof operator_id : 0, .node = node,
                        .stack = stack, .autograd = autograd);
        if (in_call) {
            operators_expect();
        }
    }
}
