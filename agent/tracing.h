// Opens and closes the windows in which the GPU is traced, as the recorder orders, and times the steps in and between
// them.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

// One window of this length lies at a random place in each block. There are none while either is 0.
struct schedule {
    _Atomic uint64_t length;
    _Atomic uint64_t block;
};

// A part of the clock's file.
struct window_orders {
    _Atomic uint64_t seed;
    struct schedule in_hits;
    // For a process that has gone for longer than `patience` without a step.
    struct schedule in_time;
    _Atomic uint64_t patience;
    // One more window, which is open until this time.
    _Atomic uint64_t wanted_until;
    // The clock's mark has not been chosen before, so its earlier hits are in no record.
    _Atomic uint64_t is_new_mark;
};

struct step_edge {
    uint64_t mark;
    const char *name;
    uint64_t hits; // of the mark in this process, with this one
    uint64_t hits_per_step;
    uint64_t steady_time;          // when they had begun to come
    _Atomic uint64_t *traced_hits; // those in windows that no record has counted yet
};

// One step ends and the next starts, on this thread.
void windows_at_step(const struct step_edge *edge);
// From the collector's thread.
void windows_poll(void);
void windows_add_backend(void);
// In a forked child, or for another recording.
void windows_forget(void);
