// Keeps CUPTI's records and frequent callbacks off between windows. Without the option `windows`, they stay on.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// All is subscribed to, and records are on.
void switches_ready(void);
// The subscription is about to end.
void switches_forget(void);
// The backend's `trace`.
bool switches_trace(bool on);
// Counts the kinds of record that the program's own profiler has on.
void switches_serve_guest(int change);
// Counts the streams that are capturing a graph, whose launches are seen at any time.
void switches_count_capture(int change);
bool switches_are_capturing(void);
// Whether a call is to be traced. If so, CUPTI stays on until it has been released.
bool switches_hold_call(void);
void switches_release_call(void);
// With records off, a graph's replays go on writing their end times over those of its last traced launch. So its first
// launch after a window is a spare one, which is traced and thrown away. Returns whether this is it.
bool switches_begin_graph(uint64_t handle, bool is_recorded);
void switches_end_spare_launch(void);
