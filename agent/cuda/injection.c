// The CUDA driver loads this library through CUDA_INJECTION64_PATH, and calls InitializeInjection as it starts.
#include "agent.h"
#include "capture/intern.h"
#include "cuda/cuda.h"

#include <stdio.h>

// CUdevice_attribute numbers; DeviceDecoder.java names them.
static const int ATTRIBUTES[] = {1, 10, 13, 16, 36, 37, 38, 39, 75, 76, 81, 82, 106, 111};
enum { ATTRIBUTE_COUNT = sizeof ATTRIBUTES / sizeof *ATTRIBUTES };

static void *subscriber;
static atomic_flag started = ATOMIC_FLAG_INIT;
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
    cuda_forget_streams();
    if (id == CONTEXT_CREATED && cupti.GetDeviceId(event->context, &device) == 0) {
        cuda_describe_device((int)device);
        cuda_activity_add_unified_memory();
    }
}

static void on_callback(void *user, int domain, uint32_t id, const void *data) {
    (void)user;
    if (!capture || muted) {
        return;
    }
    if (domain == DOMAIN_RESOURCE) {
        on_resource(id, data);
    } else {
        cuda_on_call(domain, id, data);
    }
}

void cuda_subscribe(void) {
    if (!agent_start() || atomic_flag_test_and_set(&started)) {
        return;
    }
    agent_write_variables();
    if (!cupti_load()) {
        return;
    }
    muted = false;
    int status = cupti.Subscribe(&subscriber, on_callback, NULL);
    status = status ? status : cuda_activity_start();
    if (status) {
        agent_notice("cupti_refused", "", (uint64_t)status);
        return;
    }
    cuda_calls_enable(subscriber);
    cupti.EnableCallback(1, subscriber, DOMAIN_RESOURCE, CONTEXT_CREATED);
    cupti.EnableCallback(1, subscriber, DOMAIN_RESOURCE, STREAM_DESTROYING);
    if (cupti.GetGraphNodeId) {
        cupti.EnableCallback(1, subscriber, DOMAIN_RESOURCE, GRAPH_NODE_CREATED);
        cupti.EnableCallback(1, subscriber, DOMAIN_RESOURCE, GRAPH_NODE_CLONED);
    }
}

OS_EXPORT int InitializeInjection(void) {
    cuda_subscribe();
    return 1;
}

bool cuda_mute(void) {
    muted = true;
    return subscriber != NULL;
}

void cuda_detach(void) {
    if (subscriber && cupti.Unsubscribe && cupti.ActivityDisable) {
        cuda_activity_stop();
        cupti.Unsubscribe(subscriber);
    }
    subscriber = NULL;
    atomic_flag_clear(&started);
}
