#include "capture/writer.h"

static struct thread_slot *_Atomic slots;
static OS_THREAD_LOCAL struct thread_slot *own_slot;

static void leave_slot(void *argument) {
    struct thread_slot *slot = argument;
    if (slot != own_slot) {
        return; // inherited through fork
    }
    if (slot->chunk) {
        capture_seal(slot->chunk);
        slot->chunk = NULL;
    }
    slot->call_stack = 0;
    slot->call_waits = false;
    own_slot = NULL;
    slot->thread = 0;
}

static struct thread_slot *take_slot(void) {
    uint32_t thread = os_thread_id();
    for (struct thread_slot *slot = slots; slot; slot = slot->next) {
        uint32_t unused = 0;
        if (atomic_compare_exchange_strong(&slot->thread, &unused, thread)) {
            return slot;
        }
    }
    struct thread_slot *slot = os_allocate(sizeof *slot);
    if (slot) {
        slot->thread = thread;
        slot->next = slots;
        while (!atomic_compare_exchange_weak(&slots, &slot->next, slot)) {
        }
    }
    return slot;
}

struct thread_slot *this_thread(void) {
    if (!own_slot) {
        own_slot = take_slot();
        os_at_thread_exit(leave_slot, own_slot);
    }
    return own_slot;
}

struct thread_slot *first_thread_slot(void) { return slots; }

void writer_forget_threads(void) {
    slots = NULL;
    own_slot = NULL;
}

void writer_forget_chunks(void) {
    for (struct thread_slot *slot = slots; slot; slot = slot->next) {
        slot->chunk = NULL;
        slot->call_stack = 0;
        slot->call_waits = false;
    }
}

bool write_record(uint16_t kind, void *record, size_t bytes, const void *tail, size_t tail_bytes) {
    struct thread_slot *slot = this_thread();
    if (!slot) {
        return false;
    }
    tail_bytes = tail_bytes < MAX_TAIL_BYTES ? tail_bytes : MAX_TAIL_BYTES;
    size_t total = bytes + ((tail_bytes + 7) & ~(size_t)7);
    struct chunk *chunk = slot->chunk;
    if (!chunk || atomic_load_explicit(&chunk->used, memory_order_relaxed) + total > sizeof chunk->records) {
        if (chunk) {
            capture_seal(chunk);
        }
        chunk = slot->chunk = capture_take_chunk(slot->thread);
        if (!chunk) {
            return false;
        }
    }
    uint64_t *words = record;
    words[0] = kind | (uint64_t)tail_bytes << 32;
    words[1] = words[1] ? words[1] : os_now();
    uint64_t used = atomic_load_explicit(&chunk->used, memory_order_relaxed);
    memcpy(chunk->records + used, record, bytes);
    if (tail_bytes) {
        memcpy(chunk->records + used + bytes, tail, tail_bytes);
    }
    // The recorder reads no further than this, so a death at any instant leaves whole records only.
    atomic_store_explicit(&chunk->used, used + total, memory_order_release);
    return true;
}
