#include "cupti_double.h"
#include "cuda/cupti.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FAILURE = 1, LAUNCH = 1, PROFILER_START, PROFILER_STOP, SYNCHRONIZE, GRAPH_LAUNCH, CALL_COUNT };

static const char *const CALLS[] = {
    NULL, "cudaLaunchKernel", "cudaProfilerStart", "cudaProfilerStop", "cudaDeviceSynchronize", "cudaGraphLaunch"};
static const char DRIVER_LAUNCH[] = "cuLaunchKernel";

// The fields that all of CUPTI's kernel records share, at their offsets.
struct kernel_record {
    uint32_t kind, unused[3];
    uint64_t start, end, completed;
    uint32_t device, context, stream, shape[10], correlation;
    uint64_t grid_id;
    const char *name;
    uint64_t rest[12];
};
_Static_assert(offsetof(struct kernel_record, correlation) == 92 && offsetof(struct kernel_record, name) == 104, "");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cupti_callback *callback;
static cupti_buffer_wanted *want_buffer;
static cupti_buffer_filled *return_buffer;
static _Atomic uint32_t correlations;
static uint8_t *buffer;
static size_t size, used;
static bool holds_hung_kernel;
static uint32_t last_traced_replay;
static _Atomic bool callback_is_on[DOMAIN_RUNTIME + 1][CALL_COUNT];
static _Atomic bool gets_zeroed_buffers;
static _Atomic bool records_kernels;

static int setting(const char *name, int otherwise) {
    const char *value = getenv(name);
    return value ? atoi(value) : otherwise;
}

int cuptiGetVersion(uint32_t *version) {
    *version = (uint32_t)setting("CUPTI_DOUBLE_VERSION", 130001);
    return 0;
}

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

int cuptiGetTimestamp(uint64_t *time) {
    *time = now();
    return 0;
}

int cuptiSubscribe(void **subscriber, cupti_callback *function) {
    *subscriber = &callback;
    int refusal = callback ? CUPTI_ANOTHER_SUBSCRIBER : setting("CUPTI_DOUBLE_REFUSAL", 0);
    callback = refusal ? callback : function;
    return refusal;
}

int cuptiUnsubscribe(void) {
    callback = NULL;
    return 0;
}

int cuptiGetCallbackName(int domain, uint32_t id, const char **name) {
    *name = domain == DOMAIN_RUNTIME && id < CALL_COUNT ? CALLS[id] : NULL;
    *name = domain == DOMAIN_DRIVER && id == LAUNCH ? DRIVER_LAUNCH : *name;
    return *name ? 0 : FAILURE;
}

int cuptiActivityRegisterCallbacks(cupti_buffer_wanted *wanted, cupti_buffer_filled *filled) {
    want_buffer = wanted;
    return_buffer = filled;
    return 0;
}

int cuptiActivityGetNextRecord(uint8_t *records, size_t bytes, uint8_t **record) {
    *record = *record ? *record + sizeof(struct kernel_record) : records;
    return *record + sizeof(struct kernel_record) <= records + bytes ? 0 : FAILURE;
}

int cuptiActivityFlushAll(uint32_t forced) {
    pthread_mutex_lock(&lock);
    if (buffer && (forced || !holds_hung_kernel)) {
        return_buffer(NULL, 0, buffer, size, used);
        buffer = NULL;
    }
    pthread_mutex_unlock(&lock);
    return 0;
}

int cuptiEnableCallback(uint32_t enable, void *subscriber, int domain, uint32_t id) {
    if (subscriber && domain <= DOMAIN_RUNTIME && id < CALL_COUNT) {
        bool was_on = atomic_exchange(&callback_is_on[domain][id], enable);
        if (domain == DOMAIN_RUNTIME && was_on && !enable) {
            abort();
        }
    }
    return 0;
}

static int switch_records(int kind, bool on) {
    if (kind == ACTIVITY_KERNEL || kind == ACTIVITY_SERIAL_KERNEL) {
        records_kernels = on;
    }
    return 0;
}

int cuptiActivityEnable(int kind) { return switch_records(kind, true); }

int cuptiActivityDisable(int kind) { return switch_records(kind, false); }

int cuptiActivitySetAttribute(int attribute, const size_t *bytes, const uint8_t *value) {
    if (attribute == ZEROED_BUFFERS && *bytes == sizeof *value) {
        gets_zeroed_buffers = *value;
    }
    return 0;
}

#define DOES_NOTHING(name, status)                                                                                     \
    int name(void) { return status; }
DOES_NOTHING(cuptiEnableDomain, 0)
DOES_NOTHING(cuptiGetContextId, FAILURE)
DOES_NOTHING(cuptiGetDeviceId, FAILURE)
DOES_NOTHING(cuptiGetStreamIdEx, FAILURE)
DOES_NOTHING(cuptiActivityGetNumDroppedRecords, FAILURE)
DOES_NOTHING(cuptiActivityConfigureUnifiedMemoryCounter, FAILURE)

static void add_kernel(uint32_t correlation, const char *name, bool hangs) {
    pthread_mutex_lock(&lock);
    if (buffer && used + sizeof(struct kernel_record) > size) {
        return_buffer(NULL, 0, buffer, size, used);
        buffer = NULL;
    }
    if (!buffer) {
        want_buffer(&buffer, &size, &(size_t){0});
        used = 0;
        if (!gets_zeroed_buffers) {
            memset(buffer, 0, size);
        } else if (buffer[0] || memcmp(buffer, buffer + 1, size - 1) != 0) {
            abort();
        }
    }
    struct kernel_record record = {.kind = ACTIVITY_KERNEL, .stream = 7, .correlation = correlation, .name = name};
    record.start = now();
    record.end = record.start + 1000;
    if (!hangs) {
        memcpy(buffer + used, &record, sizeof record);
    }
    holds_hung_kernel |= hangs;
    used += sizeof record;
    pthread_mutex_unlock(&lock);
}

// The graph still writes where its last traced launch did.
static void replay_untraced(void) {
    pthread_mutex_lock(&lock);
    for (size_t at = 0; buffer && at < used; at += sizeof(struct kernel_record)) {
        struct kernel_record *record = (struct kernel_record *)(buffer + at);
        record->end = record->correlation == last_traced_replay ? now() : record->end;
    }
    pthread_mutex_unlock(&lock);
}

static void tell(int domain, uint32_t id, struct api_call call, bool is_exit) {
    call.function = domain == DOMAIN_DRIVER ? DRIVER_LAUNCH : CALLS[id];
    call.is_exit = is_exit;
    if (callback && callback_is_on[domain][id]) {
        callback(NULL, domain, id, &call);
    }
}

static void call(uint32_t id, const char *kernel, bool hangs) {
    struct api_call call = {.symbol = kernel, .context = &lock, .correlation = ++correlations};
    const void *graph_and_stream[] = {&last_traced_replay, NULL};
    call.parameters = id == GRAPH_LAUNCH ? graph_and_stream : NULL;
    if (setting("CUPTI_DOUBLE_WILD_SYMBOLS", 0)) {
        call.symbol = (const char *)0x2000000001;
    }
    tell(DOMAIN_RUNTIME, id, call, false);
    tell(DOMAIN_DRIVER, id, call, false);
    if (kernel && records_kernels) {
        add_kernel(call.correlation, kernel, hangs);
        if (id == GRAPH_LAUNCH) {
            last_traced_replay = call.correlation;
        }
    } else if (id == GRAPH_LAUNCH) {
        replay_untraced();
    }
    tell(DOMAIN_DRIVER, id, call, true);
    tell(DOMAIN_RUNTIME, id, call, true);
}

void double_launch(const char *kernel, bool hangs) { call(LAUNCH, kernel, hangs); }

void double_replay(const char *kernel) { call(GRAPH_LAUNCH, kernel, false); }

void double_profiler(bool on) { call(on ? PROFILER_START : PROFILER_STOP, NULL, false); }

void double_synchronize(void) { call(SYNCHRONIZE, NULL, false); }

bool double_traces_launches(void) { return callback_is_on[DOMAIN_DRIVER][LAUNCH] || records_kernels; }

bool double_hears_runtime_launches(void) { return callback_is_on[DOMAIN_RUNTIME][LAUNCH]; }

bool double_gets_zeroed_buffers(void) { return gets_zeroed_buffers; }
