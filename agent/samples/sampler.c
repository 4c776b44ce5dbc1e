// Script stacks and the stacks of sleeping threads are read from outside. Only a thread that is running native or Lua
// code has to be interrupted; its samples wait until that has happened.
#include "samples/sampler.h"

#include "agent.h"
#include "capture/intern.h"
#include "platform/threads.h"
#include "stacks/jvm.h"
#include "stacks/lua.h"
#include "stacks/native.h"
#include "stacks/python.h"

enum { MAX_THREADS = 2048, STACK_COPY_BYTES = 64 * 1024 };
// A loop that LuaJIT has compiled gives its stack only once it ends. More samples than this keep a line near it.
enum { MAX_WAITING = 128 };
// A helper thread that stays asleep gets one sample for this long, which keeps pools of idle threads cheap.
enum { IDLE_SAMPLE_TIME = 200 * MILLISECOND };

enum { NOTHING_WANTED, STACK_WANTED, PLACE_WANTED, LUA_WANTED, BEING_TAKEN, TAKEN };

struct sampled_thread {
    uint64_t seen_in_round;
    uint64_t rounds;
    uint64_t name_hash;
    uint64_t cpu_time;
    uint64_t sampled_until;
    bool runs_script;
    bool settled; // `last` holds for as long as the thread uses no CPU time
    struct sample_record last;

    struct sample_record waiting[MAX_WAITING];
    int waiting_count;
    int asked_for;
    os_interrupt interrupt;

    // From here on, the interrupted thread has access too.
    _Atomic uint32_t id;
    _Atomic int request;
    struct stack_view taken;
    uint8_t *stack_copy;
};

static struct sampled_thread *threads;
static size_t thread_count;
static uint64_t round_number;
static uint64_t round_time;
static uint64_t previous_round_time;
static uint8_t *sleeping_stack;

static _Atomic os_thread sampler_thread;
static uint32_t sampler_id;
static os_signal stop_asked;

static void on_interrupt(void *argument, uint32_t id, const struct os_registers *registers) {
    struct sampled_thread *thread = argument;
    int request = thread->request;
    if (request == LUA_WANTED) {
        lua_ask_for_stack();
    } else if ((request == STACK_WANTED || request == PLACE_WANTED) && thread->id == id &&
               atomic_compare_exchange_strong(&thread->request, &request, BEING_TAKEN)) {
        thread->taken = (struct stack_view){.registers = *registers, .copy = thread->stack_copy};
        if (request == STACK_WANTED) {
            thread->taken.bytes = os_read_memory(thread->stack_copy, registers->stack, STACK_COPY_BYTES);
        }
        thread->request = TAKEN;
    }
}

static void write_sample(struct sample_record sample) { write_record(RECORD_sample, &sample, sizeof sample, NULL, 0); }

// With a stack of 0, each sample keeps the rough one that it has.
static void release_waiting(struct sampled_thread *thread, uint64_t stack, uint64_t inside) {
    for (int i = 0; i < thread->waiting_count; i++) {
        thread->waiting[i].stack = stack ? stack : thread->waiting[i].stack;
        thread->waiting[i].inside = inside;
        write_sample(thread->waiting[i]);
    }
    thread->waiting_count = 0;
}

static void use_answer(struct sampled_thread *thread, struct stack_walker *walker) {
    uint64_t lua_stack = thread->asked_for == LUA_WANTED ? atomic_exchange(&lua_sampled_stack, 0) : 0;
    if (lua_stack) {
        release_waiting(thread, lua_stack, 0);
    } else if (thread->request == TAKEN) {
        if (thread->asked_for == STACK_WANTED) {
            native_add_frames(walker, &thread->taken);
            release_waiting(thread, walker_intern(walker, 0), 0);
        } else {
            release_waiting(thread, 0, native_code_at(walker, thread->taken.registers.instruction));
        }
        walker_begin(false);
        thread->request = NOTHING_WANTED;
    }
}

// Holds a sample back until an interrupt has completed it.
static void ask(struct sampled_thread *thread, int wanted, struct sample_record sample) {
    if (thread->waiting_count == MAX_WAITING || wanted != thread->asked_for || wanted == PLACE_WANTED) {
        release_waiting(thread, 0, 0);
    }
    thread->waiting[thread->waiting_count++] = sample;
    if (wanted == STACK_WANTED && !thread->stack_copy) {
        thread->stack_copy = os_allocate(STACK_COPY_BYTES);
    }
    int request = thread->request;
    if (request >= BEING_TAKEN || !atomic_compare_exchange_strong(&thread->request, &request, wanted)) {
        return;
    }
    thread->asked_for = wanted;
    if (!os_claim_interrupts(on_interrupt) || !os_interrupt_soon(&thread->interrupt, thread->id, thread)) {
        release_waiting(thread, 0, 0);
    }
}

static const struct thread_slot *slot_of(uint32_t thread) {
    const struct thread_slot *slot = first_thread_slot();
    while (slot && slot->thread != thread) {
        slot = slot->next;
    }
    return slot;
}

// Fills in the state and as much of the stack as can be had now. Returns what an interrupt has to add.
static int look(struct sampled_thread *thread, struct stack_walker *walker, struct sample_record *sample) {
    const struct thread_slot *slot = slot_of(thread->id);
    bool waits_for_gpu = slot && slot->call_waits;
    sample->stack = slot ? slot->call_stack : 0;
    struct os_thread_activity activity = {.state = STATE_GPU};
    if (!waits_for_gpu || !sample->stack) {
        activity = os_look_at_thread(thread->id);
    }
    bool running = activity.state == STATE_RUNNING;
    sample->state = waits_for_gpu ? STATE_GPU : python_is_gil(activity.lock_address) ? STATE_GIL : activity.state;
    int place = running && native_has_gpu_compiler() && !waits_for_gpu ? PLACE_WANTED : NOTHING_WANTED;
    if (sample->stack) {
        thread->runs_script = true;
        return place;
    }
    python_add_frames_of(walker, thread->id);
    bool exact = lua_add_frames_of(walker, thread->id);
    if (jvm_add_frames_of(walker, thread->id) && !running) {
        sample->state = STATE_SLEEP;
    }
    thread->runs_script = walker->count > 0;
    if (!thread->runs_script && !running) {
        size_t bytes = os_read_memory(sleeping_stack, activity.registers.stack, STACK_COPY_BYTES);
        native_add_frames(walker, &(struct stack_view){activity.registers, sleeping_stack, bytes});
    }
    sample->stack = walker_intern(walker, 0);
    return !exact ? LUA_WANTED : thread->runs_script ? place : running ? STACK_WANTED : NOTHING_WANTED;
}

// Threads are usually named just after they start, so look often at first and seldom later.
static void note_name(struct sampled_thread *thread) {
    thread->rounds++;
    char name[32];
    if ((thread->rounds & (thread->rounds - 1)) == 0) {
        os_thread_name(thread->id, name, sizeof name);
        jvm_note_thread_name(name);
        uint64_t hash = hash_bytes(name, strlen(name));
        if (hash != thread->name_hash && name[0] && WRITE_WITH_TEXT(thread_name, name, .thread = thread->id)) {
            thread->name_hash = hash;
        }
    }
}

static void write_idle_time(struct sampled_thread *thread, uint64_t until) {
    if (thread->settled && until > thread->sampled_until) {
        thread->last.sampled_time = until;
        thread->last.weight = until - thread->sampled_until;
        write_sample(thread->last);
    }
    thread->sampled_until = until;
}

static struct sampled_thread *find_or_add(uint32_t id) {
    static size_t next; // the list comes in the same order every round
    struct sampled_thread *unused = thread_count < MAX_THREADS ? &threads[thread_count] : NULL;
    for (size_t i = 0; i < thread_count; i++) {
        struct sampled_thread *thread = &threads[next++ % thread_count];
        if (thread->id == id) {
            return thread;
        }
        unused = thread->id ? unused : thread;
    }
    if (unused) {
        thread_count += unused == &threads[thread_count];
        memset(unused, 0, offsetof(struct sampled_thread, id));
        unused->sampled_until = previous_round_time;
        atomic_exchange(&unused->request, NOTHING_WANTED);
        unused->id = id;
    }
    return unused;
}

static void sample_thread(uint32_t id) {
    struct sampled_thread *thread = id == sampler_id || id == agent_collector_thread_id() ? NULL : find_or_add(id);
    struct stack_walker *walker = walker_begin(false);
    if (!thread || !walker) {
        return;
    }
    thread->seen_in_round = round_number;
    note_name(thread);
    use_answer(thread, walker);
    uint64_t cpu_time = os_thread_cpu_time(id);
    if (thread->settled && cpu_time == thread->cpu_time) {
        if (thread->runs_script || id == capture->pid || round_time - thread->sampled_until >= IDLE_SAMPLE_TIME) {
            write_idle_time(thread, round_time);
        }
        return;
    }
    write_idle_time(thread, previous_round_time);
    thread->cpu_time = cpu_time;
    thread->sampled_until = round_time;
    thread->last =
        (struct sample_record){.thread = id, .sampled_time = round_time, .weight = round_time - previous_round_time};
    int wanted = look(thread, walker, &thread->last);
    // Unless it ran while we looked.
    thread->settled =
        wanted == NOTHING_WANTED && thread->last.state != STATE_RUNNING && os_thread_cpu_time(id) == cpu_time;
    if (wanted == NOTHING_WANTED) {
        write_sample(thread->last);
    } else {
        ask(thread, wanted, thread->last);
    }
}

static void drop_threads_not_seen(void) {
    for (struct sampled_thread *thread = threads; thread < threads + thread_count; thread++) {
        if (thread->id && thread->seen_in_round != round_number) {
            os_cancel_interrupt(&thread->interrupt);
            release_waiting(thread, 0, 0);
            write_idle_time(thread, previous_round_time);
            thread->id = 0;
        }
    }
}

static void take_round(bool wanted) {
    round_number++;
    previous_round_time = round_time;
    round_time = os_now();
    python_forget_threads();
    jvm_forget_threads();
    if (wanted) {
        os_list_threads(sample_thread);
    }
    drop_threads_not_seen();
}

static void run_sampler(void) {
    os_use_private_descriptors();
    sampler_id = os_thread_id();
    round_time = os_now();
    uint64_t random = round_time;
    while (!stop_asked) {
        // Uneven steps, so that a program with a rhythm of its own is not always met at the same place.
        random = hash_step(random, 1);
        uint64_t due = round_time + options.sample_period * 3 / 4 + random % (options.sample_period / 2);
        uint64_t soonest = os_now() + options.sample_period / 4;
        os_wait(&stop_asked, 0, due > soonest ? due : soonest);
        os_lock_take(&no_fork);
        take_round(!stop_asked && agent_recording() && capture->ending != ENDING_EXEC);
        os_lock_release(&no_fork);
    }
    jvm_leave();
}

void sampler_start(void) {
    if (options.sample_period && !sampler_thread) {
        threads = threads ? threads : os_allocate(MAX_THREADS * sizeof *threads);
        sleeping_stack = sleeping_stack ? sleeping_stack : os_allocate(STACK_COPY_BYTES);
        stop_asked = 0;
        sampler_thread = threads && sleeping_stack ? os_start_thread("warpline-sample", run_sampler) : 0;
    }
}

void sampler_stop(void) {
    os_thread thread = atomic_exchange(&sampler_thread, 0);
    if (thread) {
        os_wake(&stop_asked);
        os_join_thread(thread, os_now() + SECOND);
    }
}

bool sampler_is_running(void) { return sampler_thread != 0; }

void sampler_forget(void) {
    sampler_thread = 0;
    thread_count = 0;
    jvm_forget();
    lua_after_fork();
}
