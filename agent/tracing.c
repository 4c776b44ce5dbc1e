#include "tracing.h"

#include "agent.h"
#include "capture/intern.h"
#include "collector.h"
#include "operators/operators.h"
#include "step_clock.h"

// Nobody waits long for it: a step's thread may be inside a vendor's library, which the holder is calling.
static os_lock lock;

static struct {
    uint64_t mark;
    uint64_t hits;
    uint64_t start;
    uint64_t tracing;
} step;

// The place depends on nothing but the orders, so the ranks of a job trace the same steps.
static bool is_due(const struct schedule *schedule, uint64_t seed, uint64_t at, uint64_t unit) {
    uint64_t length = schedule->length / unit;
    uint64_t block = schedule->block / unit;
    if (!length || block < length) {
        return false;
    }
    at /= unit;
    return at % block - hash_step(seed, at / block) % (block - length + 1) < length;
}

static void tell_state(void) {
    if (collector_has_backends()) {
        WRITE(tracing, .open = in_traced_window);
    }
}

// The vendor's library traces from before the first recorded call until after the last.
static void switch_to(bool open) {
    if (open && !in_traced_window && collector_trace_backends(true)) {
        in_traced_window = true;
        agent_recording();
        tell_state();
        operators_expect_first();
    } else if (!open && atomic_exchange(&in_traced_window, false)) {
        tell_state();
        agent_recording();
        operators_rest();
        collector_trace_backends(false);
    }
}

static void write_step(const struct window_orders *orders, const struct step_edge *edge, uint64_t now) {
    bool follows = step.mark == edge->mark;
    if (!agent_recording() || !(follows || orders->is_new_mark)) {
        return;
    }
    uint64_t traced = atomic_exchange(edge->traced_hits, 0);
    // The first record stands for all the steps that it took to choose the mark.
    WRITE_WITH_TAIL(step, &traced, sizeof traced, .time = now, .name_text = intern_text(edge->name),
                    .number = edge->hits, .start = follows ? step.start : edge->steady_time,
                    .count = follows ? edge->hits - step.hits : edge->hits,
                    .tracing = follows ? step.tracing : STEP_MIXED);
}

void windows_at_step(const struct step_edge *edge) {
    const struct window_orders *orders = step_clock_windows();
    if (!orders || !os_lock_take_by(&lock, 0)) {
        return;
    }
    if (edge->mark != step.mark || edge->hits > step.hits) {
        uint64_t now = os_now();
        write_step(orders, edge, now);
        bool was_open = in_traced_window;
        switch_to(now < orders->wanted_until ||
                  is_due(&orders->in_hits, orders->seed, edge->hits, edge->hits_per_step));
        step.mark = edge->mark;
        step.hits = edge->hits;
        step.start = now;
        step.tracing = !in_traced_window ? STEP_OFF : was_open ? STEP_ON : STEP_FIRST;
    }
    os_lock_release(&lock);
}

void windows_poll(void) {
    const struct window_orders *orders = step_clock_windows();
    if (!orders || !os_lock_take_by(&lock, 0)) {
        return;
    }
    uint64_t now = os_now();
    if (!step.mark || now - step.start > orders->patience) {
        bool was_open = in_traced_window;
        switch_to(now < orders->wanted_until || is_due(&orders->in_time, orders->seed, now, 1));
        step.tracing = was_open == in_traced_window ? step.tracing : STEP_MIXED;
    }
    // What a library could not be told at the time, it is told now.
    collector_trace_backends(in_traced_window);
    os_lock_release(&lock);
}

void windows_add_backend(void) {
    if (options.windows) {
        bool locked = os_lock_take_by(&lock, os_now() + SECOND);
        collector_trace_backends(in_traced_window);
        tell_state();
        if (locked) {
            os_lock_release(&lock);
        }
    }
}

void windows_forget(void) {
    lock = (os_lock){0};
    step = (__typeof__(step)){0};
    in_traced_window = false;
}
