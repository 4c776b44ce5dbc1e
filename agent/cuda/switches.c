#include "cuda/switches.h"

#include "agent.h"
#include "capture/intern.h"
#include "cuda/cuda.h"

// The holder calls CUPTI, and whoever waits may be inside it.
enum { PATIENCE = 20 * MILLISECOND };
enum { GRAPHS = 16384, MAX_PROBES = 64 };

static os_lock lock;
static atomic_bool is_ready;
static atomic_bool window_wants;
static atomic_int guest_kinds;
static atomic_int captures;
static atomic_int held_calls;
static atomic_int spare_launches;
static struct known_graph {
    _Atomic uint64_t handle;
    atomic_bool was_recorded; // at its latest launch
} graphs[GRAPHS];
static bool records_are_on = true;
static bool calls_are_on;

// Returns whether records are on. What is left undone here is done in the collector's next round.
static bool settle(void) {
    if (!is_ready) {
        return true;
    }
    if (!os_lock_take_by(&lock, os_now() + PATIENCE)) {
        return false;
    }
    bool traces = window_wants || guest_kinds > 0 || (records_are_on && held_calls > 0);
    bool wants_records = traces || spare_launches > 0;
    // How CUPTI takes a switch in the middle of a graph's capture is not known, so only a guest gets one.
    if (wants_records != records_are_on && (captures == 0 || guest_kinds > 0)) {
        records_are_on = cuda_activity_switch(wants_records) == 0 && wants_records;
    }
    bool wants_calls = traces || captures > 0;
    if (wants_calls != calls_are_on) {
        cuda_calls_switch(wants_calls);
        calls_are_on = wants_calls;
    }
    bool are_on = records_are_on;
    os_lock_release(&lock);
    return are_on;
}

void switches_forget(void) { is_ready = false; }

void switches_ready(void) {
    records_are_on = true;
    calls_are_on = false;
    is_ready = options.windows != 0;
    settle();
}

bool switches_trace(bool on) {
    window_wants = on;
    return settle();
}

void switches_serve_guest(int change) {
    guest_kinds += change;
    settle();
}

void switches_count_capture(int change) {
    if (options.windows && captures + change >= 0) {
        captures += change;
        settle();
    }
}

bool switches_are_capturing(void) { return captures > 0; }

bool switches_hold_call(void) {
    if (!in_traced_window) {
        return false;
    }
    // Counted before the second look, so that a window which closes meanwhile sees it.
    held_calls++;
    bool is_traced = agent_tracing();
    held_calls -= !is_traced;
    return is_traced;
}

void switches_release_call(void) {
    if (--held_calls == 0 && !in_traced_window) {
        settle();
    }
}

// NULL when the table is crowded.
static struct known_graph *find_graph(uint64_t handle) {
    for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
        struct known_graph *graph = &graphs[(hash_step(handle, 0) + probe) % GRAPHS];
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&graph->handle, &found, handle) || found == handle) {
            return graph;
        }
    }
    return NULL;
}

bool switches_begin_graph(uint64_t handle, bool is_recorded) {
    struct known_graph *graph = find_graph(handle);
    bool was_recorded = !graph || atomic_exchange(&graph->was_recorded, is_recorded);
    if (is_recorded || !was_recorded) {
        return false;
    }
    spare_launches++;
    settle();
    return true;
}

void switches_end_spare_launch(void) {
    spare_launches--;
    settle();
}
