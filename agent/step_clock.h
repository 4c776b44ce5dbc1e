// Counts and times a program's steps while nothing is traced. For try-fixes, it halts the program at the end of one.
// With the option `watch_steps` it runs to the end, never has the device waited for, and tells the windows of each
// step. The recorder steers it through a mapped file, which StepClock.java makes. With no such file, all of this is
// idle.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Something that may happen once in each step. A note is a reading that a hook took, and no mark.
// Only `watch_steps` counts waits, and it counts a graph's launch as one.
enum mark_kind { MARK_LAUNCH, MARK_WAIT, MARK_CALL, MARK_OPTIMIZER, MARK_NOTE };

// What a mark turns out to be.
enum clock_edge { EDGE_NONE, EDGE_START, EDGE_END, EDGE_STOP };

void step_clock_open(const char *capture_folder);
// NULL unless the GPU is traced in windows.
const struct window_orders *step_clock_windows(void);
// In a forked child, or for another recording.
void step_clock_forget(void);
bool step_clock_wants_launches(void);
// Whether steps are being timed, or are about to be. Tracing has to stay out until then.
bool step_clock_is_timing(void);

// `id` stands for the mark in every run. Unless there is no edge, the caller must wait for the device, and then pass
// it.
enum clock_edge step_clock_mark(enum mark_kind kind, uint64_t id, const char *name);
// A mark that only `watch_steps` counts.
void step_clock_watch(enum mark_kind kind, const char *name);
// Never returns from EDGE_STOP.
void step_clock_pass(enum clock_edge edge);
void step_clock_note(const char *name, double value);
// Whether this process has a loop, as against one that only prepares for it.
bool step_clock_has_steps(void);
// The program is about to run its exit handlers. Never returns.
void step_clock_halt_early(void);
