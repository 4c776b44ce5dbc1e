// The CUDA driver loads this library through CUDA_INJECTION64_PATH, and calls InitializeInjection as it starts.
#include "agent.h"
#include "capture/intern.h"
#include "cuda/cuda.h"
#include "cuda/subscription.h"
#include "cuda/switches.h"
#include "memory/memory.h"
#include "step_clock.h"

#include <stdio.h>

// CUdevice_attribute numbers; DeviceDecoder.java names them.
static const int ATTRIBUTES[] = {1, 10, 13, 16, 36, 37, 38, 39, 75, 76, 81, 82, 106, 111};
enum { ATTRIBUTE_COUNT = sizeof ATTRIBUTES / sizeof *ATTRIBUTES };

enum { NOT_TRIED, SUBSCRIBING, SUBSCRIBED, FAILED };

static atomic_int state;
static OS_THREAD_LOCAL bool is_subscribing;
static os_signal settled;
static atomic_bool muted;

void cuda_describe_device(int device) {
    void *driver = os_open_loaded("libcuda.so");
    int (*get_name)(char *, int, int) = os_symbol(driver, "cuDeviceGetName");
    int (*get_attribute)(int *, int, int) = os_symbol(driver, "cuDeviceGetAttribute");
    int (*get_memory)(size_t *, int) = os_symbol(driver, "cuDeviceTotalMem_v2");
    int (*get_uuid)(void *, int) = os_symbol(driver, "cuDeviceGetUuid");
    int (*get_version)(int *) = os_symbol(driver, "cuDriverGetVersion");
    if (!get_name || !get_attribute || !get_memory || !get_uuid || !get_version) {
        return;
    }
    char name[256] = "";
    size_t memory = 0;
    uint64_t uuid[2] = {0};
    int version = 0;
    get_name(name, sizeof name, device);
    get_memory(&memory, device);
    get_uuid(uuid, device);
    get_version(&version);
    char driver_name[32];
    snprintf(driver_name, sizeof driver_name, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    uint64_t properties[ATTRIBUTE_COUNT][2];
    size_t count = 0;
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++) {
        int value = 0;
        if (get_attribute(&value, ATTRIBUTES[i], device) == 0) {
            properties[count][0] = (uint64_t)ATTRIBUTES[i];
            properties[count++][1] = (uint64_t)value;
        }
    }
    WRITE_WITH_TAIL(device, properties, count * sizeof *properties, .handle = (uint64_t)device,
                    .name_text = intern_text(name), .driver_text = intern_text(driver_name), .memory_bytes = memory,
                    .uuid_low = uuid[0], .uuid_high = uuid[1]);
}

static void on_resource(uint32_t id, const struct resource_event *event) {
    uint32_t device = 0;
    if (id == GRAPH_NODE_CREATED || id == GRAPH_NODE_CLONED) {
        cuda_on_graph_node(id == GRAPH_NODE_CLONED, event->graph);
        return;
    }
    if (id == MODULE_UNLOADING) {
        cuda_forget_names();
        return;
    }
    cuda_forget_streams();
    if (id == CONTEXT_CREATED && cupti.GetDeviceId(event->context, &device) == 0) {
        cuda_describe_device((int)device);
        cuda_activity_add_unified_memory();
    }
}

static void on_callback(int domain, uint32_t id, const void *data) {
    if (!capture || muted) {
        return;
    }
    if (domain == DOMAIN_RESOURCE) {
        on_resource(id, data);
    } else {
        cuda_on_call(domain, id, data);
    }
}

static bool subscribe(void) {
    agent_write_variables();
    if (!cupti_load()) {
        return false;
    }
    muted = false;
    int status = subscription_open(on_callback);
    if (status == 0 && !step_clock_is_timing() && (status = cuda_activity_start()) != 0) {
        subscription_close();
    }
    if (status) {
        agent_notice("cupti_refused", "", (uint64_t)status);
        return false;
    }
    cuda_calls_enable();
    subscription_add(DOMAIN_RESOURCE, CONTEXT_CREATED, true);
    subscription_add(DOMAIN_RESOURCE, STREAM_DESTROYING, true);
    subscription_add(DOMAIN_RESOURCE, MODULE_UNLOADING, true);
    if (cupti.GetGraphNodeId) {
        subscription_add(DOMAIN_RESOURCE, GRAPH_NODE_CREATED, true);
        subscription_add(DOMAIN_RESOURCE, GRAPH_NODE_CLONED, true);
    }
    switches_ready();
    return true;
}

void cuda_subscribe(void) {
    int expected = NOT_TRIED;
    bool is_wanted = agent_start() && (!step_clock_is_timing() || step_clock_wants_launches());
    if (is_wanted && atomic_compare_exchange_strong(&state, &expected, SUBSCRIBING)) {
        is_subscribing = true;
        state = subscribe() ? SUBSCRIBED : FAILED;
        is_subscribing = false;
        os_wake(&settled);
    }
}

bool cuda_take_cupti(void) {
    // The folders are named only where CUDA is to be recorded.
    if (state == NOT_TRIED && capture && os_variable("WARPLINE_AGENT_CUPTI_FOLDERS") &&
        os_open_library("libcuda.so.1")) {
        cuda_subscribe();
    }
    uint32_t seen = settled;
    if (state == SUBSCRIBING && !is_subscribing) {
        os_wait(&settled, seen, os_now() + 10ULL * SECOND);
    }
    return state == SUBSCRIBED;
}

OS_EXPORT int InitializeInjection(void) {
    cuda_subscribe();
    // For a program in C++, which has no hook.
    warpline_memory_watch_torch();
    return 1;
}

bool cuda_mute(void) {
    muted = true;
    return state == SUBSCRIBED;
}

void cuda_detach(void) {
    if (state == SUBSCRIBED) {
        switches_forget();
        cuda_activity_stop();
        subscription_close();
    }
    state = NOT_TRIED;
}
