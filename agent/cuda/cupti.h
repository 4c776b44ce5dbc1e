// The little of CUPTI that the agent uses, declared here so that it builds without a CUDA toolkit.
// These numbers and layouts are the same from CUDA 10 to 13.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DOMAIN_DRIVER = 1, DOMAIN_RUNTIME = 2, DOMAIN_RESOURCE = 3 };
enum { MAX_CALLBACK_ID = 2048 };
enum {
    CONTEXT_CREATED = 1,
    STREAM_DESTROYING = 4,
    MODULE_UNLOADING = 7,
    GRAPH_NODE_CREATED = 13,
    GRAPH_NODE_CLONED = 20
};
enum {
    ACTIVITY_MEMCPY = 1,
    ACTIVITY_MEMSET = 2,
    ACTIVITY_SERIAL_KERNEL = 3,
    ACTIVITY_KERNEL = 10,
    ACTIVITY_PEER_COPY = 22,
    ACTIVITY_UNIFIED_MEMORY = 25,
    ACTIVITY_GRAPH_TRACE = 51
};
enum { ZEROED_BUFFERS = 5, PER_THREAD_BUFFERS = 9 };
enum { CUPTI_INVALID_PARAMETER = 1, CUPTI_NOT_INITIALIZED = 15, CUPTI_ANOTHER_SUBSCRIBER = 39 };
enum { CUPTI_OF_CUDA_10 = 12 };

struct api_call {
    int is_exit;
    const char *function;
    const void *parameters;
    const int *status;
    const char *symbol;
    void *context;
    uint32_t context_id;
    uint64_t *correlation_data;
    uint32_t correlation;
};

struct graph_event {
    void *graph;
    void *original_graph;
    void *node;
    void *original_node;
};

struct resource_event {
    void *context;
    void *stream;
    const struct graph_event *graph;
};

struct unified_memory_counter {
    int scope;
    int kind;
    uint32_t device;
    uint32_t enable;
};

typedef void cupti_callback(void *user, int domain, uint32_t id, const void *data);
typedef uint64_t cupti_clock(void);
typedef void cupti_buffer_wanted(uint8_t **buffer, size_t *size, size_t *max_records);
typedef void cupti_buffer_filled(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used);

// Each is `cupti` plus its name, and returns 0 on success.
extern struct cupti {
    int (*GetVersion)(uint32_t *version);
    int (*GetTimestamp)(uint64_t *time);
    int (*Subscribe)(void **subscriber, cupti_callback *callback, void *user);
    int (*Unsubscribe)(void *subscriber);
    int (*EnableCallback)(uint32_t enable, void *subscriber, int domain, uint32_t id);
    int (*EnableDomain)(uint32_t enable, void *subscriber, int domain);
    int (*GetCallbackName)(int domain, uint32_t id, const char **name);
    int (*GetDeviceId)(void *context, uint32_t *device);
    int (*GetContextId)(void *context, uint32_t *id);
    int (*GetStreamIdEx)(void *context, void *stream, uint8_t per_thread, uint32_t *id);
    int (*ActivityRegisterCallbacks)(cupti_buffer_wanted *wanted, cupti_buffer_filled *filled);
    int (*ActivityEnable)(int kind);
    int (*ActivityDisable)(int kind);
    int (*ActivitySetAttribute)(int attribute, size_t *size, void *value);
    int (*ActivityFlushAll)(uint32_t forced);
    int (*ActivityGetNextRecord)(uint8_t *buffer, size_t used, uint8_t **record);
    int (*ActivityGetNumDroppedRecords)(void *context, uint32_t stream, size_t *dropped);
    int (*ActivityConfigureUnifiedMemoryCounter)(struct unified_memory_counter *counters, uint32_t count);
    int (*GetGraphNodeId)(void *node, uint64_t *id); // NULL before CUDA 11
    uint32_t version;
    void *library;
} cupti;

// Finds CUPTI and fills `cupti`, or writes a notice that says why not.
bool cupti_load(void);

// One moment on CUPTI's clock and on another. Both are 0 if CUPTI's can't be read.
struct clock_pair {
    uint64_t cupti;
    uint64_t other;
};
struct clock_pair cupti_compare_clock(cupti_clock *other);
