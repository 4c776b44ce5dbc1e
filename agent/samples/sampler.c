// Script stacks and the stacks of sleeping threads are read from outside. Only a thread that is running native or Lua
// code has to be interrupted; its samples wait until that has happened.
#include "samples/sampler.h"

#include "capture/intern.h"
#include "platform/array.h"
#include "platform/threads.h"
#include "recording/recording.h"
#include "samples/deferred.h"
#include "stacks/jvm.h"
#include "stacks/lua.h"
#include "stacks/native.h"
#include "stacks/python.h"

// A helper thread that stays asleep gets one sample for this long, which keeps pools of idle threads cheap.
enum { IDLE_SAMPLE_TIME = 200 * MILLISECOND };

struct sampled_thread {
    uint32_t id;
    bool runs_script;
    bool settled; // `last` holds for as long as the thread uses no CPU time
    uint64_t seen_in_round;
    uint64_t rounds;
    uint64_t name_hash;
    uint64_t cpu_time;
    uint64_t reported_cpu_time;
    uint64_t reported_run_delay;
    uint64_t sampled_until;
    uintptr_t python_root;
    struct sample_record last;
    struct deferred_samples *deferred;
};

_Atomic uint32_t collector_id;

// In order of their ids.
static ARRAY_OF(struct sampled_thread) threads;
static bool listed_any;
static uint64_t round_number;
static uint64_t round_time;
static uint64_t previous_round_time;
static uint8_t *sleeping_stack;

static _Atomic os_thread sampler_thread;
static uint32_t sampler_id;
static os_signal stop_asked;

static const struct thread_slot *slot_of(uint32_t thread) {
    const struct thread_slot *slot = first_thread_slot();
    while (slot && slot->thread != thread) {
        slot = slot->next;
    }
    return slot;
}

// Fills in the state and as much of the stack as can be had now. Returns what an interrupt has to add.
static enum wanted look(struct sampled_thread *thread, struct stack_walker *walker, struct sample_record *sample) {
    const struct thread_slot *slot = slot_of(thread->id);
    bool waits_for_gpu = slot && slot->call_waits;
    sample->stack = slot ? slot->call_stack : 0;
    struct os_thread_activity activity = {.state = STATE_GPU};
    if (!waits_for_gpu || !sample->stack) {
        activity = os_look_at_thread(thread->id);
        // A wait between windows has no stack of its own, and may have ended during the look.
        waits_for_gpu = options.windows && slot ? slot->call_waits : waits_for_gpu;
    }
    bool running = activity.state == STATE_RUNNING;
    sample->state = waits_for_gpu ? STATE_GPU : python_is_gil(activity.lock_address) ? STATE_GIL : activity.state;
    enum wanted place = running && native_has_gpu_compiler() && !waits_for_gpu ? PLACE_WANTED : NOTHING_WANTED;
    if (sample->stack) {
        thread->runs_script = true;
        return place;
    }
    thread->settled = python_add_frames_of(walker, thread->id, &thread->python_root);
    if (!thread->settled) {
        WRITE(sample_gap, .cause = GAP_TORN_STACK);
    }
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
        write_sample((struct sample){.record = thread->last});
    }
    thread->sampled_until = until;
}

// NULL when memory has run out.
static struct sampled_thread *find_or_add(uint32_t id) {
    size_t low = 0;
    for (size_t high = threads.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (threads.items[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == threads.count || threads.items[low].id != id) {
        if (!ARRAY_RESERVE(threads)) {
            return NULL;
        }
        memmove(threads.items + low + 1, threads.items + low, (threads.count++ - low) * sizeof *threads.items);
        threads.items[low] = (struct sampled_thread){.id = id, .sampled_until = previous_round_time};
    }
    return &threads.items[low];
}

// The system calls a thread running whether or not it has a core. The decoder tells the two apart by these times.
static struct sample with_scheduler_times(struct sampled_thread *thread) {
    struct sample sample = {.record = thread->last};
    uint64_t run_delay = 0;
    if (sample.record.state == STATE_RUNNING && os_thread_run_delay(thread->id, &run_delay)) {
        sample.has_tail = true;
        sample.since_last.cpu_time = thread->cpu_time - thread->reported_cpu_time;
        sample.since_last.run_delay = run_delay - thread->reported_run_delay;
        thread->reported_cpu_time = thread->cpu_time;
        thread->reported_run_delay = run_delay;
    }
    return sample;
}

static void sample_thread(uint32_t id) {
    listed_any = true;
    if (id == sampler_id || id == collector_id) {
        return;
    }
    struct stack_walker *walker = walker_begin(false);
    struct sampled_thread *thread = walker ? find_or_add(id) : NULL;
    if (!thread) {
        WRITE(sample_gap, .cause = GAP_NO_MEMORY);
        return;
    }
    thread->seen_in_round = round_number;
    note_name(thread);
    deferred_complete(thread->deferred);
    uint64_t cpu_time = os_thread_cpu_time(id);
    if (thread->settled && cpu_time == thread->cpu_time) {
        deferred_release_if_empty(&thread->deferred);
        if (thread->runs_script || id == capture->pid || round_time - thread->sampled_until >= IDLE_SAMPLE_TIME) {
            write_idle_time(thread, round_time);
        }
        return;
    }
    write_idle_time(thread, previous_round_time);
    bool ran = cpu_time != thread->cpu_time;
    thread->cpu_time = cpu_time;
    thread->sampled_until = round_time;
    thread->last =
        (struct sample_record){.thread = id, .sampled_time = round_time, .weight = round_time - previous_round_time};
    thread->settled = true;
    enum wanted wanted = look(thread, walker_begin(false), &thread->last);
    // It may have entered an interpreter since this round listed the interpreter's threads.
    thread->settled = thread->settled && (thread->runs_script || !ran);
    // Unless it ran while we looked.
    thread->settled = thread->settled && wanted == NOTHING_WANTED && thread->last.state != STATE_RUNNING &&
                      os_thread_cpu_time(id) == cpu_time;
    if (wanted == NOTHING_WANTED) {
        write_sample(with_scheduler_times(thread));
    } else {
        deferred_add(&thread->deferred, wanted, with_scheduler_times(thread));
    }
}

static void drop_threads_not_seen(void) {
    size_t kept = 0;
    for (size_t i = 0; i < threads.count; i++) {
        struct sampled_thread *thread = &threads.items[i];
        if (thread->seen_in_round != round_number) {
            deferred_release(&thread->deferred);
            write_idle_time(thread, previous_round_time);
        } else if (kept++ != i) {
            threads.items[kept - 1] = *thread;
        }
    }
    threads.count = kept;
}

static void take_round(bool wanted) {
    round_number++;
    previous_round_time = round_time;
    round_time = os_now();
    python_forget_threads();
    jvm_forget_threads();
    if (wanted) {
        listed_any = false;
        os_list_threads(sample_thread);
        if (!listed_any) {
            WRITE(sample_gap, .cause = GAP_NO_THREAD_LIST);
        }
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
        deferred_prepare();
        sleeping_stack = sleeping_stack ? sleeping_stack : os_allocate(STACK_COPY_BYTES);
        stop_asked = 0;
        sampler_thread = sleeping_stack ? os_start_thread("warpline-sample", run_sampler) : 0;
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
    threads.count = 0;
    os_forget_interrupts();
    jvm_forget();
    lua_after_fork();
}
