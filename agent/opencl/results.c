// Reads the times of finished commands, in batches: completion callbacks cost more. With NVIDIA's driver a question
// about an event costs five times as much while work is queued, and holds up the enqueues meanwhile. So a batch is read
// when a wait has returned, and the agent's own thread reads only what has lain for a while.
#include "agent.h"
#include "opencl/opencl.h"

enum { RING_SIZE = 16 * 1024, CROWDED = RING_SIZE * 3 / 4, BATCH = 256, MAX_STALLED = 16 };

struct awaited {
    cl_event event;
    uint64_t correlation;
    uint64_t ordered_queue; // 0 for a queue that is out of order
};

// Filled by one thread, emptied by whoever holds `collecting`.
struct command_ring {
    _Alignas(64) _Atomic uint64_t added;
    _Alignas(64) _Atomic uint64_t taken;
    os_lock collecting;
    // What had been added by the agent's last two rounds, the earlier first.
    uint64_t added_before[2];
    // Taken from the ring but not finished yet. It grows only as the driver's own backlog does.
    struct awaited *unfinished;
    size_t unfinished_count;
    size_t unfinished_capacity;
    struct awaited items[RING_SIZE];
};

// The ordered queues in which this pass has met an unfinished command: what follows there is unfinished too.
struct stalled {
    uint64_t queues[MAX_STALLED];
    int count;
};

static bool write_if_finished(const struct awaited *item, struct stalled *stalled) {
    for (int i = 0; i < stalled->count; i++) {
        if (stalled->queues[i] == item->ordered_queue) {
            return false;
        }
    }
    const cl_icd_dispatch *next = next_for(item->event);
    cl_int state = CL_COMPLETE;
    cl_ulong times[4] = {0};
    // Only a command that has completed has an end, which saves asking for its state.
    next->clGetEventProfilingInfo(item->event, CL_PROFILING_COMMAND_END, sizeof *times, &times[3], NULL);
    if (!times[3]) {
        next->clGetEventInfo(item->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    }
    if (state > CL_COMPLETE) {
        if (item->ordered_queue && stalled->count < MAX_STALLED) {
            stalled->queues[stalled->count++] = item->ordered_queue;
        }
        return false;
    }
    for (cl_uint i = 0; i < 4 && !times[i] && state == CL_COMPLETE; i++) {
        next->clGetEventProfilingInfo(item->event, CL_PROFILING_COMMAND_QUEUED + i, sizeof *times, &times[i], NULL);
    }
    WRITE(opencl_result, .correlation = item->correlation, .status = (uint64_t)state, .queued = times[0],
          .submitted = times[1], .start = times[2], .end = times[3]);
    next->clReleaseEvent(item->event);
    return true;
}

static void keep_unfinished(struct command_ring *ring, const struct awaited *item) {
    if (ring->unfinished_count == ring->unfinished_capacity) {
        size_t capacity = ring->unfinished_capacity ? 2 * ring->unfinished_capacity : 1024;
        struct awaited *larger = os_allocate(capacity * sizeof *larger);
        if (!larger) {
            next_for(item->event)->clReleaseEvent(item->event); // it will be counted as a launch with no result
            return;
        }
        if (ring->unfinished) {
            memcpy(larger, ring->unfinished, ring->unfinished_count * sizeof *larger);
            os_free(ring->unfinished, ring->unfinished_capacity * sizeof *larger);
        }
        ring->unfinished = larger;
        ring->unfinished_capacity = capacity;
    }
    ring->unfinished[ring->unfinished_count++] = *item;
}

// Returns whether any command is still unfinished.
static bool collect_ring(struct command_ring *ring, bool all) {
    os_lock_take(&ring->collecting);
    struct stalled stalled = {0};
    size_t kept = 0;
    for (size_t i = 0; i < ring->unfinished_count; i++) {
        if (!write_if_finished(&ring->unfinished[i], &stalled)) {
            ring->unfinished[kept++] = ring->unfinished[i];
        }
    }
    ring->unfinished_count = kept;
    uint64_t added = ring->added;
    uint64_t until = all || added - ring->taken >= CROWDED ? added : ring->added_before[0];
    until = until > ring->taken ? until : ring->taken;
    if (!all) {
        ring->added_before[0] = ring->added_before[1];
        ring->added_before[1] = added;
    }
    for (uint64_t at = ring->taken; at < until; at++) {
        if (!write_if_finished(&ring->items[at % RING_SIZE], &stalled)) {
            keep_unfinished(ring, &ring->items[at % RING_SIZE]);
        }
    }
    ring->taken = until;
    bool has_unfinished = ring->unfinished_count > 0;
    os_lock_release(&ring->collecting);
    return has_unfinished;
}

void collect_results(bool last) {
    for (struct thread_slot *slot = first_thread_slot(); slot; slot = slot->next) {
        if (slot->commands) {
            collect_ring(slot->commands, last);
        }
    }
}

void collect_after_wait(void) {
    struct thread_slot *slot = this_thread();
    struct command_ring *ring = slot ? slot->commands : NULL;
    if (ring && ring->added - ring->taken >= BATCH) {
        collect_ring(ring, true);
    }
}

void await_all_results(uint64_t deadline) {
    for (struct thread_slot *slot = first_thread_slot(); slot; slot = slot->next) {
        while (slot->commands && collect_ring(slot->commands, true) && os_now() < deadline) {
            static os_signal never;
            os_wait(&never, 0, os_now() + MILLISECOND);
        }
    }
}

void await_result(cl_event event, uint64_t correlation, const struct queue *queue) {
    struct thread_slot *slot = this_thread();
    if (!slot || (!slot->commands && !(slot->commands = os_allocate(sizeof(struct command_ring))))) {
        next_for(event)->clReleaseEvent(event);
        return;
    }
    struct command_ring *ring = slot->commands;
    uint64_t at = atomic_load_explicit(&ring->added, memory_order_relaxed);
    if (at - ring->taken == RING_SIZE) {
        collect_ring(ring, true); // the collector has fallen behind
    }
    ring->items[at % RING_SIZE] = (struct awaited){event, correlation, queue->in_order ? queue->id : 0};
    atomic_store_explicit(&ring->added, at + 1, memory_order_release);
    if (at - ring->taken == CROWDED) {
        agent_collect_soon();
    }
}
