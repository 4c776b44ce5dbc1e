#include "step_clock.h"

#include "agent.h"
#include "capture/intern.h"
#include "tracing.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_TIMES = 8192, MARKS = 4096, MAX_PROBES = 64, NAME_BYTES = 200, FIRST_STEADY_HIT = 3 };
enum { RUNNING, HALTED, HALTED_EARLY };

// The recorder kills a halted program long before this, unless it has died itself.
static const uint64_t HALT_DEADLINE = 30ULL * SECOND;

// One process's hits of one mark, or its last reading of a note.
struct mark {
    _Atomic uint64_t key;
    uint64_t id;
    uint32_t pid;
    uint32_t kind;
    _Atomic uint64_t hits;
    _Atomic uint64_t steady_time; // or the bits of a note's value
    _Atomic uint64_t last_time;
    char name[NAME_BYTES];
    _Atomic uint64_t traced_hits; // in windows, and in no record yet
};

// StepClock.java has the same layout. Steps count from 1, and 0 is never reached.
static struct clock_file {
    // The recorder's orders. Until it has chosen a mark, all are counted.
    _Atomic uint64_t mark;
    uint64_t mark_kind;
    _Atomic uint64_t hits_per_step;
    uint64_t start_step;
    uint64_t end_step;
    uint64_t stop_step;
    // The first process to hit that mark, and what it did.
    _Atomic uint64_t pid;
    _Atomic uint64_t steps;
    _Atomic uint64_t state;
    uint64_t times[MAX_TIMES]; // from start_step on
    struct mark marks[MARKS];
    struct window_orders windows;
} *file;

static uint32_t own_pid;
static _Atomic uint64_t hits;
static atomic_bool has_repeated_mark;
static atomic_bool has_passed_end;

void step_clock_open(const char *capture_folder) {
    char watched[PATH_BYTES + sizeof "/clock"];
    snprintf(watched, sizeof watched, "%s/clock", capture_folder);
    const char *path = options.watch_steps ? watched : os_variable("WARPLINE_AGENT_CLOCK");
    own_pid = os_process_id();
    file = path && !file ? os_map_file(path, 0, sizeof *file, &(int){0}) : file;
}

void step_clock_forget(void) {
    file = NULL;
    hits = 0;
    has_repeated_mark = false;
    has_passed_end = false;
}

const struct window_orders *step_clock_windows(void) { return file && options.windows ? &file->windows : NULL; }

bool step_clock_wants_launches(void) {
    return file && (!file->mark || file->mark_kind == MARK_LAUNCH || options.watch_launches);
}

bool step_clock_is_timing(void) { return file && file->end_step && !has_passed_end; }

// NULL when the table is crowded.
static struct mark *find(enum mark_kind kind, uint64_t id, const char *name) {
    uint64_t key = hash_step(id, own_pid) | 1;
    for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
        struct mark *mark = &file->marks[(key / 2 + probe) % MARKS];
        uint64_t found = mark->key;
        if (!found && atomic_compare_exchange_strong(&mark->key, &found, key)) {
            mark->id = id;
            mark->pid = own_pid;
            mark->kind = kind;
            snprintf(mark->name, sizeof mark->name, "%s", name);
            return mark;
        }
        if (found == key) {
            return mark;
        }
    }
    return NULL;
}

// Returns its hits so far. Several threads may count one mark.
static uint64_t count(struct mark *mark) {
    if (!mark) {
        return 0;
    }
    uint64_t now = os_now();
    atomic_store_explicit(&mark->last_time, now, memory_order_relaxed);
    if (mark->hits < FIRST_STEADY_HIT) {
        mark->steady_time = now;
    } else if (!has_repeated_mark) {
        has_repeated_mark = true;
    }
    return ++mark->hits;
}

// Every mark is counted to the end, since the recorder chooses again when a program goes on to another loop.
static void watch(enum mark_kind kind, uint64_t id, const char *name) {
    struct mark *mark = file ? find(kind, id, name) : NULL;
    uint64_t hit = count(mark);
    // A window by the time may be open before this mark is chosen, or while another is.
    if (hit && in_traced_window) {
        mark->traced_hits++;
    }
    uint64_t per_step = hit && id == file->mark ? file->hits_per_step : 0;
    if (per_step && hit % per_step == 0) {
        windows_at_step(&(struct step_edge){id, name, hit, per_step, mark->steady_time, &mark->traced_hits});
    }
}

void step_clock_watch(enum mark_kind kind, const char *name) {
    if (options.watch_steps) {
        watch(kind, hash_bytes(name, strlen(name)), name);
    }
}

// The other ranks of a job halt at the same step, but only one is timed.
static bool is_timed_process(void) {
    uint64_t first = 0;
    return atomic_compare_exchange_strong(&file->pid, &first, own_pid) || first == own_pid;
}

static void stamp(uint64_t step) {
    if (step - file->start_step < MAX_TIMES && is_timed_process()) {
        file->times[step - file->start_step] = os_now();
    }
}

enum clock_edge step_clock_mark(enum mark_kind kind, uint64_t id, const char *name) {
    if (options.watch_steps) {
        watch(kind, id, name);
        return EDGE_NONE;
    }
    uint64_t chosen = file ? file->mark : 0;
    if (file && !chosen) {
        count(find(kind, id, name));
    }
    uint64_t hit = chosen && id == chosen ? ++hits : 0;
    if (!hit || (hit - 1) % file->hits_per_step) {
        return EDGE_NONE;
    }
    uint64_t step = (hit - 1) / file->hits_per_step + 1;
    if (is_timed_process()) {
        file->steps = step;
    }
    stamp(step);
    return step == file->start_step  ? EDGE_START
           : step == file->end_step  ? EDGE_END
           : step == file->stop_step ? EDGE_STOP
                                     : EDGE_NONE;
}

// Waits to be killed, so that neither this process's handlers run, nor whatever its parent would do next.
static void halt(uint64_t state) {
    agent_write_variables();
    agent_drain();
    if (is_timed_process()) {
        file->state = state;
    }
    os_signal never = 0;
    os_wait(&never, 0, os_now() + HALT_DEADLINE);
    _Exit(1);
}

void step_clock_pass(enum clock_edge edge) {
    if (edge == EDGE_STOP) {
        halt(HALTED);
    }
    stamp(edge == EDGE_START ? file->start_step : file->end_step);
    if (edge == EDGE_END) {
        has_passed_end = true;
        if (file->stop_step == file->end_step) {
            halt(HALTED);
        }
    }
}

void step_clock_note(const char *name, double value) {
    struct mark *note = file ? find(MARK_NOTE, hash_bytes(name, strlen(name)), name) : NULL;
    if (note) {
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof value);
        note->steady_time = bits;
        note->hits++;
    }
}

bool step_clock_has_steps(void) { return hits || has_repeated_mark; }

void step_clock_halt_early(void) { halt(HALTED_EARLY); }
