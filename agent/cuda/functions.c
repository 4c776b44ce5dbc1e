#include "cuda/functions.h"

#include "records/records.h"

#include <stdbool.h>
#include <string.h>

#define CALL(name, role)                                                                                               \
    { name, role, NO_ARGUMENT, NO_ARGUMENT, NO_ACTION, 0 }
#define WITH(name, role, stream, event)                                                                                \
    { name, role, stream, event, NO_ACTION, 0 }
#define DOES(name, action, memory)                                                                                     \
    { name, ROLE_OTHER, NO_ARGUMENT, NO_ARGUMENT, action, memory }

// The first match wins.
static const struct function FUNCTIONS[] = {
    WITH("LaunchKernel", ROLE_KERNEL, 6, NO_ARGUMENT),
    WITH("LaunchCooperativeKernel", ROLE_KERNEL, 6, NO_ARGUMENT),
    WITH("LaunchKernelEx*", ROLE_KERNEL, IN_CONFIGURATION, NO_ARGUMENT),
    CALL("LaunchHostFunc", ROLE_OTHER),
    CALL("Launch*", ROLE_KERNEL),
    WITH("GraphLaunch", ROLE_GRAPH, 1, NO_ARGUMENT),
    WITH("MemcpyAsync", ROLE_COPY, 4, NO_ARGUMENT),
    WITH("MemcpyHtoDAsync", ROLE_COPY, 4, NO_ARGUMENT),
    WITH("MemcpyDtoHAsync", ROLE_COPY, 4, NO_ARGUMENT),
    WITH("MemcpyDtoDAsync", ROLE_COPY, 4, NO_ARGUMENT),
    CALL("Memcpy*", ROLE_COPY),
    WITH("MemsetAsync", ROLE_MEMSET, 3, NO_ARGUMENT),
    CALL("Memset*", ROLE_MEMSET),
    CALL("MemPrefetch*", ROLE_OTHER),

    WITH("EventRecord*", ROLE_EVENT_RECORD, 1, 0),
    WITH("StreamWaitEvent", ROLE_STREAM_WAIT_EVENT, 0, 1),
    WITH("EventSynchronize", ROLE_EVENT_WAIT | ROLE_WAITS, NO_ARGUMENT, 0),
    WITH("StreamSynchronize", ROLE_STREAM_WAIT | ROLE_WAITS, 0, NO_ARGUMENT),
    WITH("DeviceSynchronize", ROLE_DEVICE_WAIT | ROLE_WAITS, DEFAULT_STREAM, NO_ARGUMENT),
    WITH("ThreadSynchronize", ROLE_DEVICE_WAIT | ROLE_WAITS, DEFAULT_STREAM, NO_ARGUMENT),
    WITH("CtxSynchronize", ROLE_DEVICE_WAIT | ROLE_WAITS, DEFAULT_STREAM, NO_ARGUMENT),

    DOES("Malloc", ALLOCATES, MEMORY_DEVICE),
    DOES("MallocAsync", ALLOCATES, MEMORY_DEVICE),
    DOES("MallocFromPoolAsync", ALLOCATES, MEMORY_DEVICE),
    DOES("MallocPitch", ALLOCATES_PITCHED, MEMORY_DEVICE),
    DOES("MallocManaged", ALLOCATES, MEMORY_MANAGED),
    DOES("MallocHost", ALLOCATES, MEMORY_PINNED),
    DOES("HostAlloc", ALLOCATES, MEMORY_PINNED),
    DOES("HostRegister", REGISTERS, MEMORY_PINNED),
    DOES("MemAlloc", ALLOCATES, MEMORY_DEVICE),
    DOES("MemAllocAsync", ALLOCATES, MEMORY_DEVICE),
    DOES("MemAllocFromPoolAsync", ALLOCATES, MEMORY_DEVICE),
    DOES("MemAllocPitch", ALLOCATES_PITCHED, MEMORY_DEVICE),
    DOES("MemAllocManaged", ALLOCATES, MEMORY_MANAGED),
    DOES("MemAllocHost", ALLOCATES, MEMORY_PINNED),
    DOES("MemHostAlloc", ALLOCATES, MEMORY_PINNED),
    DOES("MemHostRegister", REGISTERS, MEMORY_PINNED),
    DOES("MemMap", REGISTERS, MEMORY_DEVICE),
    DOES("Free*", FREES, 0),
    DOES("MemFree*", FREES, 0),
    DOES("HostUnregister", FREES, 0),
    DOES("MemHostUnregister", FREES, 0),
    DOES("MemUnmap", FREES, 0),
    CALL("Malloc*", ROLE_OTHER),
    DOES("MemCreate", RESERVES, 0),

    DOES("DevicePrimaryCtxRetain", CREATES_CONTEXT, 0),
    DOES("CtxCreate", CREATES_CONTEXT, 0),
    CALL("DeviceReset", ROLE_OTHER),
    CALL("ModuleLoad*", ROLE_OTHER),
    CALL("LibraryLoad*", ROLE_OTHER),
    CALL("LinkAdd*", ROLE_OTHER),
    CALL("LinkComplete", ROLE_OTHER),
    CALL("StreamCreate*", ROLE_OTHER),
    DOES("StreamBeginCapture*", BEGINS_CAPTURE, 0),
    DOES("StreamEndCapture", ENDS_CAPTURE, 0),
    DOES("GraphInstantiateWithFlags", INSTANTIATES, 0),
    DOES("GraphInstantiateWithParams", INSTANTIATES_WITH, 0),
    CALL("GraphInstantiate*", ROLE_OTHER),
    DOES("GraphConditionalHandleCreate", CREATES_CONDITION, 0),
    DOES("ProfilerStart", STARTS_PROFILER, 0),
    DOES("ProfilerStop", STOPS_PROFILER, 0),
};

const struct function *cuda_function_named(const char *name) {
    name += strspn(name, "_");
    name += strncmp(name, "cuda", 4) == 0 ? 4 : 2;
    size_t length = strcspn(name, "_");
    for (size_t i = 0; i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++) {
        size_t fixed = strcspn(FUNCTIONS[i].name, "*");
        bool any_ending = FUNCTIONS[i].name[fixed] == '*';
        if ((any_ending || fixed == length) && strncmp(name, FUNCTIONS[i].name, fixed) == 0) {
            return &FUNCTIONS[i];
        }
    }
    return NULL;
}
