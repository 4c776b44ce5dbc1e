#include "cuda/guest.h"

#include "agent.h"
#include "cuda/cuda.h"
#include "cuda/subscription.h"
#include "cuda/switches.h"

enum { KINDS = 128 };

// The calls, by correlation id, that began while the guest had a kind of record turned on.
struct window {
    bool is_open;
    uint32_t after;
    uint32_t last;
};

struct guest_buffer {
    uint8_t *records;
    size_t size;
    size_t used;
    size_t records_left;
    cupti_buffer_filled *filled;
};

static os_lock lock;
static cupti_buffer_wanted *want_buffer;
static cupti_buffer_filled *_Atomic return_buffer;
static struct guest_buffer buffer;
// The latest, and the one before, whose work may still be running.
static struct window windows[KINDS][2];
static uint32_t kernel_kind = ACTIVITY_KERNEL;
static cupti_clock *_Atomic guest_clock;
static struct clock_pair clock_origin;

// The agent records kernels in one way, whichever the guest asks for.
static struct window *windows_of(uint32_t kind) {
    return windows[kind == ACTIVITY_SERIAL_KERNEL ? ACTIVITY_KERNEL : kind];
}

static bool holds(const struct window *window, uint32_t correlation) {
    return (int32_t)(correlation - window->after) > 0 &&
           (window->is_open || (int32_t)(correlation - window->last) <= 0);
}

static bool is_wanted(const uint8_t *record) {
    uint32_t kind = *(const uint32_t *)record;
    if (!cuda_activity_is_recorded((int)kind)) {
        return true; // only the guest can have asked for it
    }
    const struct window *window = windows_of(kind);
    if (kind == ACTIVITY_UNIFIED_MEMORY) {
        return window->is_open;
    }
    size_t offset = kind == ACTIVITY_MEMCPY || kind == ACTIVITY_MEMSET ? 44 : kind == ACTIVITY_PEER_COPY ? 60 : 92;
    uint32_t correlation = *(const uint32_t *)(record + offset);
    return holds(&window[0], correlation) || holds(&window[1], correlation);
}

// CUPTI stays on its own clock, since records on their way would be left between two. Each of its kinds and versions
// has times in other places, but no other field holds a number within this run's span of nanoseconds since 1970.
static void convert_times(uint64_t *words, size_t count, struct clock_pair now) {
    double rate = (double)(now.other - clock_origin.other) / (double)(now.cupti - clock_origin.cupti);
    uint64_t earliest = clock_origin.cupti - 60ULL * SECOND;
    for (size_t i = 1; i < count; i++) {
        if (words[i] > earliest && words[i] < now.cupti + SECOND) {
            words[i] = now.other + (uint64_t)(int64_t)((double)(int64_t)(words[i] - now.cupti) * rate);
        }
    }
}

static void borrow_buffer(void) {
    if (!buffer.records && want_buffer) {
        buffer = (struct guest_buffer){.filled = return_buffer};
        want_buffer(&buffer.records, &buffer.size, &buffer.records_left);
        buffer.records_left = buffer.records_left ? buffer.records_left : SIZE_MAX;
    }
}

// The lock is let go meanwhile: the guest reads its records there, and may call CUPTI.
static void hand_buffer_back(void) {
    struct guest_buffer full = buffer;
    buffer = (struct guest_buffer){0};
    if (full.records) {
        os_lock_release(&lock);
        full.filled(NULL, 0, full.records, full.size, full.used);
        os_lock_take(&lock);
    }
}

static bool has_room(size_t bytes) {
    return buffer.records && buffer.records_left && buffer.used + bytes <= buffer.size;
}

static void add_record(const uint8_t *record, size_t bytes, struct clock_pair now) {
    if (!has_room(bytes)) {
        hand_buffer_back();
        borrow_buffer();
    }
    if (!has_room(bytes)) {
        return;
    }
    uint32_t *copy = memcpy(buffer.records + buffer.used, record, bytes);
    buffer.used += bytes;
    buffer.records_left--;
    if (*copy == ACTIVITY_KERNEL || *copy == ACTIVITY_SERIAL_KERNEL) {
        *copy = kernel_kind;
    }
    if (now.cupti > clock_origin.cupti) {
        convert_times((uint64_t *)copy, bytes / sizeof(uint64_t), now);
    }
}

void guest_pass_on(uint8_t *records, size_t used) {
    uint8_t *next = NULL;
    if (!return_buffer || !used || cupti.ActivityGetNextRecord(records, used, &next) != 0) {
        return;
    }
    os_lock_take(&lock);
    struct clock_pair now = guest_clock ? cupti_compare_clock(guest_clock) : (struct clock_pair){0, 0};
    while (next) {
        uint8_t *record = next;
        next = cupti.ActivityGetNextRecord(records, used, &next) == 0 ? next : NULL;
        if (is_wanted(record)) {
            add_record(record, (size_t)((next ? next : records + used) - record), now);
        }
    }
    os_lock_release(&lock);
}

int guest_register_callbacks(cupti_buffer_wanted *wanted, cupti_buffer_filled *filled) {
    if (!wanted || !filled) {
        return CUPTI_INVALID_PARAMETER;
    }
    os_lock_take(&lock);
    want_buffer = wanted;
    bool is_new = atomic_exchange(&return_buffer, filled) != filled;
    os_lock_release(&lock);
    if (is_new) {
        // The agent's last flush calls the guest, so it has to come before the guest's destructors.
        agent_watch_exit();
    }
    return 0;
}

int guest_register_clock(cupti_clock *clock) {
    if (!clock) {
        return CUPTI_INVALID_PARAMETER;
    }
    os_lock_take(&lock);
    if (atomic_exchange(&guest_clock, clock) != clock) {
        clock_origin = cupti_compare_clock(clock);
    }
    os_lock_release(&lock);
    return 0;
}

int guest_timestamp(uint64_t *time) {
    cupti_clock *clock = guest_clock;
    if (!clock || !time) {
        return cupti.GetTimestamp(time);
    }
    *time = clock();
    return 0;
}

int guest_enable(int kind) {
    int status = cuda_activity_is_recorded(kind) ? 0 : cupti.ActivityEnable(kind);
    if (status != 0 || kind < 0 || kind >= KINDS) {
        return status;
    }
    os_lock_take(&lock);
    struct window *window = windows_of((uint32_t)kind);
    bool opens = !window->is_open;
    if (opens) {
        window[1] = window[0];
        window[0] = (struct window){.is_open = true, .after = subscription_last_correlation()};
    }
    kernel_kind = window == windows[ACTIVITY_KERNEL] ? (uint32_t)kind : kernel_kind;
    os_lock_release(&lock);
    if (opens) {
        switches_serve_guest(1);
    }
    return 0;
}

int guest_disable(int kind) {
    os_lock_take(&lock);
    struct window *window = kind >= 0 && kind < KINDS ? windows_of((uint32_t)kind) : NULL;
    bool closes = window && window->is_open;
    if (closes) {
        window->is_open = false;
        window->last = subscription_last_correlation();
        // CUPTI would hold one by now, and Kineto flushes only if it does.
        borrow_buffer();
    }
    os_lock_release(&lock);
    if (closes) {
        switches_serve_guest(-1);
    }
    return cuda_activity_is_recorded(kind) ? 0 : cupti.ActivityDisable(kind);
}

// The agent records all contexts, so the guest is given them all.
int guest_enable_context(void *context, int kind) {
    int (*enable)(void *, int) = os_symbol(cupti.library, "cuptiActivityEnableContext");
    return cuda_activity_is_recorded(kind) ? guest_enable(kind) : enable(context, kind);
}

int guest_disable_context(void *context, int kind) {
    int (*disable)(void *, int) = os_symbol(cupti.library, "cuptiActivityDisableContext");
    return cuda_activity_is_recorded(kind) ? guest_disable(kind) : disable(context, kind);
}

// CUPTI can't change how it fills buffers while it does so, and the guest's buffers are not the ones that it fills.
int guest_set_attribute(int attribute, size_t *size, void *value) {
    return attribute == PER_THREAD_BUFFERS ? 0 : cupti.ActivitySetAttribute(attribute, size, value);
}

int guest_flush(uint32_t forced) {
    int status = cuda_activity_flush(forced);
    os_lock_take(&lock);
    hand_buffer_back();
    os_lock_release(&lock);
    return status;
}

int guest_dropped(void *context, uint32_t stream, size_t *dropped) {
    static _Atomic size_t told;
    if (!dropped) {
        return CUPTI_INVALID_PARAMETER;
    }
    size_t total = cuda_activity_count_dropped(context, stream);
    *dropped = total - atomic_exchange(&told, total);
    return 0;
}

// Only the guest leaves. CUPTI runs on.
int guest_finalize(void) {
    for (int kind = 0; kind < KINDS; kind++) {
        if (windows[kind]->is_open) {
            guest_disable(kind);
        }
    }
    guest_unsubscribe(NULL);
    os_lock_take(&lock);
    want_buffer = NULL;
    return_buffer = NULL;
    guest_clock = NULL;
    hand_buffer_back();
    os_lock_release(&lock);
    return 0;
}
