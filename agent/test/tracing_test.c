// Windows open and close under threads that run operators and launch. Each recorded call ends and has its kernel, and
// only the runtime's callbacks stay on between windows, even after a profiler inside the program.
// Options: watch_steps=1 windows=1 operators=1 exact_shapes=1
#include "cuda/cuda.h"
#include "cupti_double.h"
#include "recording/recording.h"
#include "step_clock.h"
#include "support.h"
#include "tracing.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>

enum { LAUNCHERS = 2, WINDOWS = 100, LAUNCHES_IN_A_WINDOW = 50, LAUNCH = 1 };

int InitializeInjection(void);
bool warpline_operators_probe(const void *tensor, const void *implementation, const void *parameter_type);
void warpline_operators_start(const char *version);
int cuptiSubscribe(void **subscriber, cupti_callback *callback, void *user);
int cuptiEnableCallback(uint32_t enable, void *subscriber, int domain, uint32_t id);
int cuptiActivityFlushAll(uint32_t forced);

static bool (*run_operator)(const char *name, void (*work)(void));
static pthread_barrier_t all_stopped;
static atomic_int guest_callbacks;

static void nothing(void) {}

static void launch(void) { double_launch("kernel", false); }

static void set_window(bool open) {
    ((struct window_orders *)step_clock_windows())->wanted_until = open ? UINT64_MAX : 0;
    while (in_traced_window != open) {
        windows_poll();
        sched_yield();
    }
}

// What a switch left undone, the next round does.
static void await_cupti_off(void) {
    for (uint64_t deadline = os_now() + 60ULL * SECOND; double_traces_launches(); windows_poll()) {
        EXPECT(os_now() < deadline);
    }
}

// Each thread closes the window when it has had enough, while the others are anywhere in a launch.
static void launch_in_windows(int thread) {
    for (int window = 0; window < WINDOWS; window++) {
        if (thread == 0) {
            set_window(true);
        }
        pthread_barrier_wait(&all_stopped);
        for (int i = 0; in_traced_window; i++) {
            run_operator("aten::add", launch);
            if (i == LAUNCHES_IN_A_WINDOW) {
                set_window(false);
            }
        }
        pthread_barrier_wait(&all_stopped);
        if (thread == 0) {
            await_cupti_off();
            EXPECT(!run_operator("aten::add", nothing));
        }
    }
}

// The agent asks this after it has decided to record a launch, and before it looks for the launch's operator.
static int close_window_instead(void *context, void *stream, uint8_t per_thread, uint32_t *id) {
    (void)context, (void)stream, (void)per_thread;
    set_window(false);
    *id = 0;
    return 0;
}

static void outlast_a_window(void) {
    cupti.GetStreamIdEx = close_window_instead;
    cuda_forget_streams();
    set_window(true);
    run_operator("aten::add", launch);
    EXPECT(!in_traced_window && !run_operator("aten::add", nothing));
}

static void on_callback(void *user, int domain, uint32_t id, const void *data) {
    (void)user, (void)domain, (void)id, (void)data;
    guest_callbacks++;
}

static void serve_a_guest(void) {
    void *subscriber = NULL;
    EXPECT(cuptiSubscribe(&subscriber, on_callback, NULL) == 0);
    cuptiEnableCallback(1, subscriber, DOMAIN_RUNTIME, LAUNCH);
    set_window(true);
    set_window(false);
    launch();
    EXPECT(guest_callbacks == 2);
    cuptiEnableCallback(0, subscriber, DOMAIN_RUNTIME, LAUNCH);
    await_cupti_off();
}

int main(void) {
    static const uint64_t tensor[64];
    void *torch = dlopen(getenv("TORCH_DOUBLE"), RTLD_NOW);
    EXPECT(torch && InitializeInjection() && (run_operator = dlsym(torch, "double_run_operator")));
    EXPECT(warpline_operators_probe(tensor, tensor, NULL) && run_operator("aten::expand", nothing));
    warpline_operators_start("2.99");
    EXPECT(!double_hears_runtime_launches());
    pthread_barrier_init(&all_stopped, NULL, LAUNCHERS);
    on_threads(LAUNCHERS, launch_in_windows);
    cuptiActivityFlushAll(1);
    size_t calls = each_record(RECORD_call_begin, NULL);
    EXPECT(calls >= (size_t)WINDOWS * LAUNCHES_IN_A_WINDOW && each_record(RECORD_call_end, NULL) == calls);
    EXPECT(each_record(RECORD_cuda_activity, NULL) >= calls);
    outlast_a_window();
    serve_a_guest();
    return 0;
}
