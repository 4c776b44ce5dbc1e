#include "cuda/switches.h"

#include "agent.h"
#include "cuda/cuda.h"

// The holder calls CUPTI, and whoever waits may be inside it.
enum { PATIENCE = 20 * MILLISECOND };

static os_lock lock;
static atomic_bool is_ready;
static atomic_bool window_wants;
static atomic_int guest_kinds;
static atomic_int captures;
static atomic_int held_calls;
static bool records_are_on = true;
static bool calls_are_on = true;

// Returns whether both are on. What is left undone here is done in the collector's next round.
static bool settle(void) {
    if (!is_ready) {
        return true;
    }
    if (!os_lock_take_by(&lock, os_now() + PATIENCE)) {
        return false;
    }
    bool wants_records = window_wants || guest_kinds > 0 || (records_are_on && held_calls > 0);
    // How CUPTI takes a switch in the middle of a graph's capture is not known, so only a guest gets one.
    if (wants_records != records_are_on && (captures == 0 || guest_kinds > 0)) {
        records_are_on = cuda_activity_switch(wants_records) == 0 && wants_records;
    }
    bool wants_calls = records_are_on || captures > 0;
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
    calls_are_on = true;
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
