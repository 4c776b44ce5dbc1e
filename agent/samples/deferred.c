#include "samples/deferred.h"

#include "platform/threads.h"
#include "stacks/lua.h"
#include "stacks/native.h"

// A loop that LuaJIT has compiled gives its stack only once it ends. More samples than this keep a line near it.
enum { MAX_WAITING = 128 };
// A request is a thread's id and, in its low byte, what is wanted or one of these.
enum { BEING_TAKEN = LUA_WANTED + 1, TAKEN };

// Never freed: an interrupt may still come for an earlier owner.
struct deferred_samples {
    struct deferred_samples *next_unused;
    uint32_t thread;
    enum wanted asked_for;
    int count;
    struct sample waiting[MAX_WAITING];

    // From here on, the interrupted thread has access too.
    _Atomic uint64_t request;
    struct stack_view taken;
    _Alignas(uintptr_t) uint8_t stack_copy[STACK_COPY_BYTES];
};

static struct deferred_samples *unused;

static uint64_t request_of(uint32_t thread, int step) { return (uint64_t)thread << 8 | (uint64_t)step; }

static void on_interrupt(void *argument, uint32_t thread, const struct os_registers *registers) {
    struct deferred_samples *deferred = argument;
    uint64_t request = deferred ? deferred->request : 0;
    bool wants_stack = request == request_of(thread, STACK_WANTED);
    if (request == request_of(thread, LUA_WANTED)) {
        lua_ask_for_stack(thread);
    } else if ((wants_stack || request == request_of(thread, PLACE_WANTED)) &&
               atomic_compare_exchange_strong(&deferred->request, &request, request_of(thread, BEING_TAKEN))) {
        deferred->taken = (struct stack_view){.registers = *registers, .copy = deferred->stack_copy};
        if (wants_stack) {
            deferred->taken.bytes = os_read_memory(deferred->stack_copy, registers->stack, STACK_COPY_BYTES);
        }
        deferred->request = request_of(thread, TAKEN);
    }
}

void deferred_prepare(void) { os_prepare_interrupts(on_interrupt); }

void write_sample(struct sample sample) {
    write_record(RECORD_sample, &sample.record, sizeof sample.record, &sample.since_last,
                 sample.has_tail ? sizeof sample.since_last : 0);
}

// With a stack of 0, each sample keeps the rough one that it has.
static void write_waiting(struct deferred_samples *deferred, uint64_t stack, uint64_t inside) {
    for (struct sample *sample = deferred->waiting; sample < deferred->waiting + deferred->count; sample++) {
        sample->record.stack = stack ? stack : sample->record.stack;
        sample->record.inside = inside;
        write_sample(*sample);
    }
    deferred->count = 0;
}

void deferred_complete(struct deferred_samples *deferred) {
    struct stack_walker *walker = deferred ? walker_begin(false) : NULL;
    if (!walker) {
        return;
    }
    uint64_t lua_stack = deferred->asked_for == LUA_WANTED ? atomic_exchange(&lua_sampled_stack, 0) : 0;
    if (lua_stack) {
        write_waiting(deferred, lua_stack, 0);
    } else if (deferred->request == request_of(deferred->thread, TAKEN)) {
        if (deferred->asked_for == STACK_WANTED) {
            native_add_frames(walker, &deferred->taken);
            write_waiting(deferred, walker_intern(walker, 0), 0);
        } else {
            write_waiting(deferred, 0, native_code_at(walker, deferred->taken.registers.instruction));
        }
        deferred->request = 0;
    }
}

static struct deferred_samples *take(uint32_t thread) {
    struct deferred_samples **link = &unused;
    while (*link && (uint8_t)(*link)->request == BEING_TAKEN) {
        link = &(*link)->next_unused;
    }
    struct deferred_samples *deferred = *link ? *link : os_allocate(sizeof *deferred);
    if (deferred) {
        *link = deferred->next_unused;
        deferred->thread = thread;
        deferred->asked_for = NOTHING_WANTED;
        deferred->request = 0;
    }
    return deferred;
}

// False while an earlier one is being answered.
static bool set_request(struct deferred_samples *deferred, enum wanted wanted) {
    uint64_t request = deferred->request;
    return (uint8_t)request < BEING_TAKEN &&
           atomic_compare_exchange_strong(&deferred->request, &request, request_of(deferred->thread, (int)wanted));
}

void deferred_add(struct deferred_samples **place, enum wanted wanted, struct sample sample) {
    struct deferred_samples *deferred = *place = *place ? *place : take((uint32_t)sample.record.thread);
    if (!deferred) {
        write_sample(sample);
    } else {
        if (deferred->count == MAX_WAITING || wanted != deferred->asked_for || wanted == PLACE_WANTED) {
            write_waiting(deferred, 0, 0);
        }
        deferred->waiting[deferred->count++] = sample;
        if (!set_request(deferred, wanted)) {
            return;
        }
        deferred->asked_for = wanted;
        if (os_interrupt_soon(deferred->thread, deferred)) {
            return;
        }
        write_waiting(deferred, 0, 0);
    }
    if (wanted == STACK_WANTED) {
        WRITE(sample_gap, .cause = GAP_NO_INTERRUPT);
    }
}

void deferred_release(struct deferred_samples **place) {
    struct deferred_samples *deferred = *place;
    if (deferred) {
        os_cancel_interrupt(deferred->thread);
        deferred_complete(deferred);
        set_request(deferred, NOTHING_WANTED);
        write_waiting(deferred, 0, 0);
        deferred->next_unused = unused;
        unused = deferred;
        *place = NULL;
    }
}

void deferred_release_if_empty(struct deferred_samples **deferred) {
    if (*deferred && (*deferred)->count == 0) {
        deferred_release(deferred);
    }
}
