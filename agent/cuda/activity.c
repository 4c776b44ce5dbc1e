// Copies CUPTI's records of finished work into the capture.
//
// CUPTI hands a buffer back only when all work in it has finished, and a forced flush loses the rest for good. But a
// plain flush writes each finished record into the buffer that it still holds, and the buffers are ours. So the
// collector reads held buffers too, and one long or hung kernel hides nothing from a later SIGKILL.
#include "agent.h"
#include "cuda/cuda.h"
#include "cuda/guest.h"
#include "cuda/switches.h"

enum { BUFFER_BYTES = 512 * 1024, WORD = 8, WORDS = BUFFER_BYTES / WORD };
enum { END_OFFSET = 24, KERNEL_NAME_OFFSET = 104, MAX_RECORD_BYTES = 512 };

// Per record: read by the collector on one pass, and copied on the next, when it can't be half written.
enum { UNSEEN, SEEN, COPIED };

struct buffer {
    uint8_t records[BUFFER_BYTES];
    uint8_t progress[WORDS];
    struct buffer *next;
    atomic_bool lent;
    os_lock reading;
    // All before this offset has been copied.
    size_t copied_to;
};

// Flushes after waits hold the program up, so they are paid for from a budget, in nanoseconds. It starts large enough
// for all of a short program's waits. From then on it gets one part in FLUSH_SHARE of the time, and saves little up.
enum { FIRST_BUDGET = 5 * MILLISECOND, MAX_SAVED_BUDGET = MILLISECOND / 5, FLUSH_SHARE = 500, COST_PER_LAUNCH = 200 };

static struct buffer *_Atomic buffers;
// Whoever flushes knows, once it holds this, that no other flush still has records on their way.
static os_lock flushing;
// About how many launches there have been since the last flush.
static _Atomic uint32_t unflushed;
static atomic_bool has_unified_memory;
static _Atomic size_t dropped_records;

// As much of a record as the decoder reads, or 0 for a kind that was not asked for. CUDA 10's are the shortest.
static size_t useful_bytes(const uint8_t *record) {
    bool has_graph_nodes = cupti.version > CUPTI_OF_CUDA_10;
    switch (*(const uint32_t *)record) {
    case ACTIVITY_KERNEL:
    case ACTIVITY_SERIAL_KERNEL: return has_graph_nodes ? 152 : 144;
    case ACTIVITY_MEMCPY:
    case ACTIVITY_MEMSET: return has_graph_nodes ? 72 : 64;
    case ACTIVITY_PEER_COPY: return has_graph_nodes ? 80 : 72;
    case ACTIVITY_UNIFIED_MEMORY: return 64;
    case ACTIVITY_GRAPH_TRACE: return 32;
    default: return 0;
    }
}

static void copy_record(const uint8_t *record) {
    uint32_t kind = *(const uint32_t *)record;
    bool named = kind == ACTIVITY_KERNEL || kind == ACTIVITY_SERIAL_KERNEL;
    size_t bytes = useful_bytes(record);
    if (bytes) {
        uint64_t name = named ? cuda_kernel_name(*(const char *const *)(record + KERNEL_NAME_OFFSET), 0) : 0;
        WRITE_WITH_TAIL(cuda_activity, record, bytes, .name_text = name);
    }
}

static void lend_buffer(uint8_t **records, size_t *size, size_t *max_records) {
    struct buffer *buffer = buffers;
    // Fresh pages for every flush would cost more than all the rest of the recording.
    while (buffer && (buffer->lent || atomic_exchange(&buffer->lent, true))) {
        buffer = buffer->next;
    }
    if (!buffer && (buffer = os_allocate(sizeof *buffer))) {
        buffer->lent = true;
        buffer->next = buffers;
        while (!atomic_compare_exchange_weak(&buffers, &buffer->next, buffer)) {
        }
    }
    *records = buffer ? buffer->records : NULL;
    *size = buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
}

size_t cuda_activity_count_dropped(void *context, uint32_t stream) {
    size_t dropped = 0;
    if (cupti.ActivityGetNumDroppedRecords(context, stream, &dropped) == 0 && dropped) {
        WRITE(cuda_dropped, .count = dropped);
    }
    return dropped_records += dropped;
}

static void take_buffer_back(void *context, uint32_t stream, uint8_t *records, size_t size, size_t used) {
    (void)size;
    struct buffer *buffer = (struct buffer *)records;
    if (!buffer || !capture) {
        return;
    }
    cuda_activity_count_dropped(context, stream);
    guest_pass_on(records, used);
    os_lock_take(&buffer->reading);
    for (uint8_t *record = NULL; used && cupti.ActivityGetNextRecord(records, used, &record) == 0;) {
        if (buffer->progress[(record - records) / WORD] != COPIED) {
            copy_record(record);
        }
    }
    memset(records, 0, used);
    memset(buffer->progress, UNSEEN, (used + WORD - 1) / WORD);
    buffer->copied_to = 0;
    buffer->lent = false;
    os_lock_release(&buffer->reading);
}

// Only CUPTI knows how long its records are. It tells by stepping over one, to a made-up one that follows.
static size_t record_bytes(const uint8_t *record) {
    static size_t known[ACTIVITY_GRAPH_TRACE + 1];
    uint32_t kind = *(const uint32_t *)record;
    if (!known[kind]) {
        uint64_t filled[2 * MAX_RECORD_BYTES / WORD];
        for (size_t i = 0; i < sizeof filled / WORD; i++) {
            filled[i] = kind;
        }
        uint8_t *next = (uint8_t *)filled;
        if (cupti.ActivityGetNextRecord((uint8_t *)filled, sizeof filled, &next) == 0) {
            known[kind] = (size_t)(next - (uint8_t *)filled);
        }
    }
    return known[kind];
}

// The place of unfinished work holds zeros. CUPTI may write here meanwhile, hence no sanitizer.
__attribute__((no_sanitize("thread"))) static void read_held_buffer(struct buffer *buffer) {
    bool all_copied = true;
    for (size_t at = buffer->copied_to; at < BUFFER_BYTES;) {
        uint8_t *record = buffer->records + at;
        if (*(uint64_t *)record == 0) {
            all_copied = false;
            at += WORD;
            continue;
        }
        size_t bytes = useful_bytes(record) ? record_bytes(record) : 0;
        if (!bytes || at + bytes > BUFFER_BYTES) {
            return; // half written, or not as expected: it comes with the buffer
        }
        uint8_t *progress = &buffer->progress[at / WORD];
        if (*progress != COPIED && *(uint64_t *)(record + END_OFFSET) != 0 && ++*progress == COPIED) {
            copy_record(record);
        }
        at += bytes;
        all_copied &= *progress == COPIED;
        buffer->copied_to = all_copied ? at : buffer->copied_to;
    }
}

static void write_clock(void) {
    struct clock_pair now = cupti_compare_clock(os_now);
    if (now.cupti) {
        WRITE(cuda_clock, .host_time = now.other, .cupti_time = now.cupti);
    }
}

int cuda_activity_flush(uint32_t forced) {
    // Not for ever: the holder may be inside a guest's callback, which may be waiting for this thread.
    bool locked = os_lock_take_by(&flushing, os_now() + 2ULL * SECOND);
    unflushed = 0;
    int status = cupti.ActivityFlushAll(forced);
    if (locked) {
        os_lock_release(&flushing);
    }
    return status;
}

static void read_held_buffers(int passes) {
    for (int pass = 0; pass < passes; pass++) {
        for (struct buffer *buffer = buffers; buffer; buffer = buffer->next) {
            os_lock_take(&buffer->reading);
            if (buffer->lent) {
                read_held_buffer(buffer);
            }
            os_lock_release(&buffer->reading);
        }
    }
}

static void collect(bool last) {
    write_clock();
    cuda_activity_flush(0);
    // At the end there is no later pass, so both are made now.
    read_held_buffers(last ? 2 : 1);
    if (last && capture->ending == ENDING_EXIT) {
        cuda_activity_flush(1);
    }
}

// Threads may miss each other's counts, which costs less than an atomic addition would.
void cuda_activity_after_launch(void) {
    atomic_store_explicit(&unflushed, atomic_load_explicit(&unflushed, memory_order_relaxed) + 1, memory_order_relaxed);
}

void cuda_activity_after_wait(void) {
    static _Atomic int64_t budget = FIRST_BUDGET;
    static _Atomic uint64_t last_time;
    uint64_t start = os_now();
    int64_t left = budget;
    if (left < MAX_SAVED_BUDGET) {
        left += (int64_t)(start - last_time) / FLUSH_SHARE;
        left = left < MAX_SAVED_BUDGET ? left : MAX_SAVED_BUDGET;
    }
    if (left <= (int64_t)unflushed * COST_PER_LAUNCH || capture->ending != ENDING_NONE) {
        return;
    }
    // A flush that is under way began too early to have all that this wait covered.
    if (os_lock_take_by(&flushing, start + 50ULL * MILLISECOND)) {
        unflushed = 0;
        cupti.ActivityFlushAll(0);
        read_held_buffers(2);
        os_lock_release(&flushing);
    }
    uint64_t end = os_now();
    last_time = end;
    budget = left - (int64_t)(end - start);
}

static int kernel_kind(void) { return options.serial_kernels ? ACTIVITY_SERIAL_KERNEL : ACTIVITY_KERNEL; }

bool cuda_activity_is_recorded(int kind) {
    return kind == ACTIVITY_KERNEL || kind == ACTIVITY_SERIAL_KERNEL || kind == ACTIVITY_MEMCPY ||
           kind == ACTIVITY_PEER_COPY || kind == ACTIVITY_MEMSET ||
           (kind == ACTIVITY_UNIFIED_MEMORY && has_unified_memory);
}

int cuda_activity_switch(bool on) {
    int (*change)(int kind) = on ? cupti.ActivityEnable : cupti.ActivityDisable;
    int status = change(kernel_kind());
    if (status == 0 || !on) {
        change(ACTIVITY_MEMCPY);
        change(ACTIVITY_PEER_COPY);
        change(ACTIVITY_MEMSET);
    }
    return status;
}

// Otherwise CUPTI clears each buffer itself, inside the first launch after every flush.
static void promise_zeroed_buffers(uint8_t are_zeroed) {
    cupti.ActivitySetAttribute(ZEROED_BUFFERS, &(size_t){sizeof are_zeroed}, &are_zeroed);
}

int cuda_activity_start(void) {
    int status = cupti.ActivityRegisterCallbacks(lend_buffer, take_buffer_back);
    status = status ? status : cuda_activity_switch(true);
    if (status == 0) {
        promise_zeroed_buffers(true);
        write_clock();
        static struct backend backend = {.collect = collect, .trace = switches_trace};
        agent_add_backend(&backend);
    }
    return status;
}

void cuda_activity_stop(void) {
    cuda_activity_switch(false);
    // What other threads launched meanwhile must not turn up in the next recording.
    cuda_activity_flush(1);
    // The next profiler's buffers may not be.
    promise_zeroed_buffers(false);
}

void cuda_activity_add_unified_memory(void) {
    enum { THIS_PROCESS = 1, TO_DEVICE = 1, TO_HOST = 2, BETWEEN_DEVICES = 8 };
    static atomic_flag asked = ATOMIC_FLAG_INIT;
    if (!options.unified_memory || atomic_flag_test_and_set(&asked)) {
        return;
    }
    struct unified_memory_counter counters[] = {
        {THIS_PROCESS, TO_DEVICE, 0, 1}, {THIS_PROCESS, TO_HOST, 0, 1}, {THIS_PROCESS, BETWEEN_DEVICES, 0, 1}};
    int status = cupti.ActivityConfigureUnifiedMemoryCounter(counters, sizeof counters / sizeof *counters);
    status = status ? status : cupti.ActivityEnable(ACTIVITY_UNIFIED_MEMORY);
    has_unified_memory = status == 0;
    if (status) {
        agent_notice("unified_memory_refused", "", (uint64_t)status);
    }
}
