// Ranges, switches and recordings that a program asks for in its own code.
#include "api/api.h"

#include "agent.h"
#include "cuda/cuda.h"
#include "opencl/opencl.h"
#include "samples/sampler.h"

// Clear of the ids that NVTX's ranges get.
static _Atomic uint64_t last_range_id = 1ULL << 62;

// These nest with NVTX's own.
void warpline_api_push(const char *name) { WRITE_WITH_TEXT(range_begin, name ? name : ""); }

void warpline_api_pop(const char *unused) {
    (void)unused;
    WRITE(range_end);
}

void warpline_api_start(const char *unused) {
    (void)unused;
    agent_profiler_switch(true);
}

void warpline_api_stop(const char *unused) {
    (void)unused;
    agent_profiler_switch(false);
}

// For coroutines, whose ranges cross on one thread.
OS_EXPORT uint64_t warpline_api_begin(const char *name) {
    uint64_t id = ++last_range_id;
    WRITE_WITH_TEXT(range_begin, name, .id = id);
    return id;
}

OS_EXPORT void warpline_api_end(uint64_t id) { WRITE(range_end, .id = id); }

// Python's own clocks are not this one on every system.
OS_EXPORT uint64_t warpline_api_now(void) { return os_now(); }

// Begins to record a process that is already running, into the capture that its environment now names.
OS_EXPORT int warpline_api_attach(void) {
    if (!agent_start_again()) {
        return 0;
    }
    // Starting CUPTI and waiting for the GPU are not the program's doing.
    sampler_stop();
    cuda_attach();
    sampler_start();
    return 1;
}

// Work that was launched while recording is waited for, so that its times are in the trace.
OS_EXPORT void warpline_api_detach(void) {
    if (capture && !capture->abandoned) {
        sampler_stop();
        cuda_await_work();
        await_all_results(os_now() + 10ULL * SECOND);
    }
    agent_stop();
    cuda_detach();
}
