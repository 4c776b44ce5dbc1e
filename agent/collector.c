// The agent's thread that fetches results from vendors' libraries. The sampler's thread starts and stops with it.
#include "collector.h"

#include "agent.h"
#include "samples/sampler.h"
#include "stacks/stacks.h"
#include "tracing.h"

enum { COLLECT_PERIOD = 50 * MILLISECOND };

// How long the end of the program waits for a vendor's library, which may be stuck or locked by the ending thread.
static const uint64_t DRAIN_DEADLINE = 3ULL * SECOND;

static struct backend *_Atomic backends;
static _Atomic os_thread collector_thread;
// A collector that was stuck when it was told to stop must not take the start of the next for its own.
static _Atomic uint32_t stops_asked;
static _Atomic uint32_t stops_before_start;
static os_lock pausing;
static OS_THREAD_LOCAL bool holds_pausing;
static atomic_bool drain_wanted;
static os_signal wake_collector;
static os_signal drained;

static void collect(bool last) {
    for (struct backend *backend = backends; backend; backend = backend->next) {
        backend->collect(last);
    }
}

bool collector_trace_backends(bool on) {
    bool all_did = true;
    for (struct backend *backend = backends; backend; backend = backend->next) {
        all_did &= !backend->trace || backend->trace(on);
    }
    return all_did;
}

bool collector_has_backends(void) { return backends != NULL; }

static void take_round(void) {
    windows_poll();
    agent_recording();
    collect(false);
    // This takes one of the program's descriptors for a moment, which it could close or replace meanwhile. A GPU's
    // driver does the same on its own threads; other programs are spared it until records have been dropped.
    if (backends || capture->dropped) {
        capture_reserve_ahead();
    }
    if (os_lock_take_by(&no_fork, 0)) {
        stacks_discover();
        os_lock_release(&no_fork);
    }
}

static void run_collector(void) {
    uint32_t stops = stops_before_start;
    collector_id = os_thread_id();
    uint32_t wakes = wake_collector;
    while (stops == stops_asked && !capture->abandoned) {
        if (!drain_wanted) {
            os_wait(&wake_collector, wakes, os_now() + COLLECT_PERIOD);
        }
        wakes = wake_collector;
        capture->last_alive_time = os_now();
        if (atomic_exchange(&drain_wanted, false)) {
            collect(true);
            os_wake(&drained);
        } else if (capture->ending == ENDING_NONE && stops == stops_asked) {
            take_round();
        }
        if (stops == stops_asked && agent_is_alone(agent_thread_count())) {
            break;
        }
    }
    // Unless another thread is stopping them, they go by themselves: there is no recorder, or no program.
    os_thread self = stops == stops_asked ? atomic_exchange(&collector_thread, 0) : 0;
    if (self) {
        sampler_stop();
        agent_leave_as_last_thread(self);
    }
}

void collector_start(void) {
    if (collector_thread || capture->abandoned) {
        return;
    }
    // A GPU's results are worth the risk. Samples alone are not.
    if (backends || !os_threads_would_harm()) {
        stops_before_start = stops_asked;
        collector_thread = os_start_thread("warpline", run_collector);
    }
    // Only the collector sees the program's last thread end, so the sampler never runs without it.
    if (collector_thread) {
        sampler_start();
    }
    if (options.sample_period && !sampler_is_running()) {
        agent_notice("no_threads", "", 0);
    }
}

static void stop_threads(void) {
    os_thread thread = agent_records_this_process() ? atomic_exchange(&collector_thread, 0) : 0;
    if (thread) {
        stops_asked++;
        os_wake(&wake_collector);
        sampler_stop();
        os_join_thread(thread, os_now() + DRAIN_DEADLINE);
        collector_id = 0;
    }
}

static bool take_pausing(void) {
    // The caller may be a signal handler, or a vendor's library on the collector's thread.
    if (holds_pausing || os_is_agent_thread() || !agent_records_this_process()) {
        return false;
    }
    holds_pausing = true;
    os_lock_take(&pausing);
    return true;
}

bool agent_pause_threads(void) {
    bool paused = take_pausing();
    if (paused) {
        stop_threads();
    }
    return paused;
}

void agent_resume_threads(bool start) {
    if (start && agent_records_this_process()) {
        collector_start();
    }
    os_lock_release(&pausing);
    holds_pausing = false;
}

int agent_thread_count(void) { return (collector_thread != 0) + sampler_is_running(); }

uint32_t agent_thread_generation(void) { return stops_asked; }

static void remove_backends(void) {
    struct backend *backend = atomic_exchange(&backends, NULL);
    while (backend) {
        backend = atomic_exchange(&backend->next, NULL);
    }
}

void agent_stop_collecting(void) {
    stop_threads();
    remove_backends();
}

void agent_add_backend(struct backend *backend) {
    struct backend *_Atomic *link = &backends;
    struct backend *found = NULL;
    while (!atomic_compare_exchange_strong(link, &found, backend)) {
        if (found == backend) {
            return;
        }
        link = &found->next;
        found = NULL;
    }
    windows_add_backend();
    agent_watch_exit();
    stacks_discover();
    if (!collector_thread && take_pausing()) {
        agent_resume_threads(true);
    }
}

void agent_collect_soon(void) { os_wake(&wake_collector); }

// False where the caller would have to do it itself.
static bool drain_on_collector_thread(void) {
    if (!collector_thread || collector_id == os_thread_id()) {
        return false;
    }
    uint32_t seen = drained;
    drain_wanted = true;
    os_wake(&wake_collector);
    os_wait(&drained, seen, os_now() + DRAIN_DEADLINE);
    return true;
}

void collector_drain(void) {
    // This thread may be in a signal handler, or inside the vendor's library.
    if (backends && !capture->abandoned && !drain_on_collector_thread()) {
        collect(true);
    }
}

void agent_drain(void) {
    // Once exit has begun the last results are in, and the vendor's library may be gone.
    if (backends && agent_records_this_process() && !capture->abandoned && capture->ending == ENDING_NONE) {
        drain_on_collector_thread();
    }
}

void collector_forget(void) {
    // The parent's GPU runtimes are of no use here, and their locks may be held.
    remove_backends();
    pausing = (os_lock){0};
    holds_pausing = false;
    collector_thread = 0;
    collector_id = 0;
    drain_wanted = false;
}
