// The least that a CUPTI client can do: ask for kernel records, and only count them.
// FLOOR_CALLBACKS=runtime, driver or both adds callbacks on launches, which do nothing.
// FLOOR_BLOCK=N has the records on for only 3 of every N graph launches, or with 0 for none.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cupti.h>
#include <mutex>
#include <vector>

constexpr size_t BUFFER_BYTES = 512 * 1024;
constexpr long WINDOW_LAUNCHES = 3;

static std::mutex &pool_lock = *new std::mutex;
static std::vector<uint8_t *> &pool = *new std::vector<uint8_t *>;
static std::atomic<long> kernels;
static CUpti_SubscriberHandle subscriber;

static void lend(uint8_t **buffer, size_t *size, size_t *max_records) {
    std::lock_guard<std::mutex> held(pool_lock);
    if (pool.empty()) {
        pool.push_back(static_cast<uint8_t *>(malloc(BUFFER_BYTES)));
    }
    *buffer = pool.back();
    pool.pop_back();
    *size = BUFFER_BYTES;
    *max_records = 0;
}

static void take_back(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t used) {
    for (CUpti_Activity *record = nullptr; cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
        kernels++;
    }
    std::lock_guard<std::mutex> held(pool_lock);
    pool.push_back(buffer);
}

static void ignore(void *, CUpti_CallbackDomain, CUpti_CallbackId, const void *) {}

static void follow_schedule(void *block, CUpti_CallbackDomain, CUpti_CallbackId, const void *call) {
    static long launches;
    if (block && static_cast<const CUpti_CallbackData *>(call)->callbackSite == CUPTI_API_ENTER) {
        long place = ++launches % reinterpret_cast<long>(block);
        if (place == 0 || place == WINDOW_LAUNCHES) {
            (place == 0 ? cuptiActivityEnable : cuptiActivityDisable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
        }
    }
}

static void watch_launches(bool on, CUpti_CallbackDomain domain) {
    for (uint32_t id = 1; id < 2048; id++) {
        const char *name = nullptr;
        if (cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name && strstr(name, "LaunchKernel")) {
            cuptiEnableCallback(on, subscriber, domain, id);
        }
    }
}

// Under FLOOR_BLOCK=0: the kinds of record and the launches' callbacks that a window of Warpline's has on.
extern "C" void switch_window(bool on) {
    for (CUpti_ActivityKind kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                    CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
        (on ? cuptiActivityEnable : cuptiActivityDisable)(kind);
    }
    watch_launches(on, CUPTI_CB_DOMAIN_RUNTIME_API);
    watch_launches(on, CUPTI_CB_DOMAIN_DRIVER_API);
}

extern "C" int InitializeInjection() {
    const char *callbacks = getenv("FLOOR_CALLBACKS");
    if (callbacks) {
        cuptiSubscribe(&subscriber, ignore, nullptr);
        watch_launches(strcmp(callbacks, "driver") != 0, CUPTI_CB_DOMAIN_RUNTIME_API);
        watch_launches(strcmp(callbacks, "runtime") != 0, CUPTI_CB_DOMAIN_DRIVER_API);
    }
    cuptiActivityRegisterCallbacks(lend, take_back);
    if (const char *block = getenv("FLOOR_BLOCK")) {
        cuptiSubscribe(&subscriber, follow_schedule, reinterpret_cast<void *>(atol(block)));
        cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API,
                            CUPTI_RUNTIME_TRACE_CBID_cudaGraphLaunch_v10000);
    } else {
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    }
    atexit([] {
        cuptiActivityFlushAll(1);
        printf("kernels %ld\n", kernels.load());
    });
    return 1;
}
