// Records calls to the CUDA runtime and driver, through CUPTI's callbacks on the calling thread.
#include "calls.h"
#include "agent.h"
#include "capture/intern.h"
#include "cuda/cuda.h"
#include "cuda/functions.h"
#include "stacks/autograd.h"
#include "stacks/stacks.h"

enum { MAX_ID = 2048, STREAM_CACHE = 4, STREAM_IN_CONFIGURATION = 4 };

static const struct function UNLISTED = {.stream = NO_ARGUMENT, .event = NO_ARGUMENT};

static struct known_function {
    const struct function *function;
    uint32_t role;
    bool per_thread_stream;
} known[DOMAIN_RUNTIME + 1][MAX_ID];

// A stream's handle may be used again once it or its context is destroyed.
static _Atomic uint64_t stream_generation = 1;

// The runtime calls the driver; only the outermost call is the program's.
static OS_THREAD_LOCAL struct {
    int depth;
    // The depth counts for this capture alone: one that ends during a call never hears of its return.
    const struct capture_header *counted_in;
    bool recorded;
    uint64_t flags;
    struct call call;
    struct {
        uint64_t key;
        uint32_t id;
    } streams[STREAM_CACHE];
} current;

void cuda_calls_enable(void *subscriber) {
    for (int domain = DOMAIN_DRIVER; domain <= DOMAIN_RUNTIME; domain++) {
        for (uint32_t id = 1; id < MAX_ID; id++) {
            const char *name = NULL;
            if (cupti.GetCallbackName(domain, id, &name) != 0 || !name || strlen(name) < 4) {
                continue;
            }
            const struct function *function = cuda_function_named(name);
            if (!function && !options.all_calls) {
                continue;
            }
            function = function ? function : &UNLISTED;
            bool blocks = function->role == ROLE_COPY && !strstr(name, "Async");
            known[domain][id] = (struct known_function){
                function, function->role | (domain == DOMAIN_DRIVER ? ROLE_API_DRIVER : 0) | (blocks ? ROLE_WAITS : 0),
                strstr(name, "_pt") != NULL};
            cupti.EnableCallback(1, subscriber, domain, id);
        }
    }
}

void cuda_forget_streams(void) { stream_generation++; }

static uint64_t argument(const struct api_call *call, int word) { return ((const uint64_t *)call->parameters)[word]; }

static uint64_t device_of(const struct api_call *call) {
    uint32_t device = 0;
    cupti.GetDeviceId(call->context, &device);
    return device;
}

// CUPTI's id of the stream that a call names, or 0.
static uint64_t stream_of(const struct known_function *entry, const struct api_call *call) {
    int word = entry->function->stream;
    if (word == NO_ARGUMENT || !call->context || !call->parameters) {
        return 0;
    }
    uint64_t handle = 0;
    if (word == IN_CONFIGURATION) {
        handle = argument(call, 0) ? ((const uint64_t *)argument(call, 0))[STREAM_IN_CONFIGURATION] : 0;
    } else {
        // The driver's launches have one word fewer before the stream than the runtime's.
        handle = argument(call, word - (entry->role == (ROLE_KERNEL | ROLE_API_DRIVER)));
    }
    uint64_t key =
        hash_step(hash_step(stream_generation * 2 + entry->per_thread_stream, handle), (uintptr_t)call->context);
    __auto_type cached = &current.streams[key % STREAM_CACHE];
    if (cached->key != key) {
        cached->key = key;
        if (cupti.GetStreamIdEx(call->context, (void *)handle, entry->per_thread_stream, &cached->id) != 0) {
            cached->id = 0;
        }
        uint64_t definition = hash_step(RECORD_cuda_stream, cached->id);
        if (cached->id && !is_defined(definition) &&
            WRITE(cuda_stream, .stream = cached->id, .device = device_of(call))) {
            mark_defined(definition);
        }
    }
    return cached->id;
}

static void enter(const struct known_function *entry, const struct api_call *call) {
    const struct function *function = entry->function;
    if (function->action == STARTS_PROFILER) {
        agent_profiler_switch(true);
    }
    // Before the call, since another thread may be given the address before it returns.
    if (function->action == FREES && call->parameters && argument(call, 0)) {
        WRITE(release, .address = argument(call, 0));
    }
    current.flags = 0;
    current.recorded = agent_recording();
    if (current.recorded) {
        current.call = (struct call){
            .name = call->function,
            .role = entry->role,
            .correlation = call->correlation,
            .kernel_text = function->role == ROLE_KERNEL ? intern_text(call->symbol) : 0,
            .stream = stream_of(entry, call),
            .event = function->event != NO_ARGUMENT && call->parameters ? argument(call, function->event) : 0};
        call_begin(&current.call);
    }
}

static void write_allocation(const struct function *function, const struct api_call *call) {
    uint64_t address = function->action == REGISTERS ? argument(call, 0) : *(const uint64_t *)argument(call, 0);
    uint64_t bytes = function->action == ALLOCATES_PITCHED ? *(const size_t *)argument(call, 1) * argument(call, 3)
                                                           : argument(call, 1);
    if (address) {
        WRITE(allocate, .address = address, .bytes = bytes, .memory = function->memory, .device = device_of(call),
              .stack = current.recorded ? current.call.stack : 0);
    }
}

static void leave(const struct function *function, const struct api_call *call) {
    int status = call->status ? *call->status : 0;
    if (status == 0 && function->memory && call->parameters && argument(call, 0)) {
        write_allocation(function, call);
    }
    if (current.recorded) {
        call_end(&current.call, status, current.flags, 0, NULL, 0);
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
    const struct known_function *entry = domain <= DOMAIN_RUNTIME && id < MAX_ID ? &known[domain][id] : NULL;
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
    if (!call->is_exit) {
        if (current.depth++ == 0) {
            enter(entry, call);
        }
    } else if (current.depth > 0 && --current.depth == 0) {
        leave(entry->function, call);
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
        uint64_t stack = current.depth > 0 && current.recorded ? current.call.stack : stack_of_this_call(autograd);
        WRITE(cuda_graph_node, .node = node, .stack = stack, .autograd = autograd);
    }
}
