// The start and end of a call to a GPU API, whichever API it is.
#pragma once

#include "capture/writer.h"

struct call {
    const char *name;
    uint64_t role;
    uint64_t correlation;
    uint64_t kernel_text;
    uint64_t stream;
    uint64_t event;
    uint64_t size; // a hash of a launch's grid, or its bytes
    // Set by call_locate, and so by call_begin.
    uint64_t stack;
    uint64_t operator_id;
};

// Writes no call. Returns its place in autograd.
uint64_t call_locate(struct call *call);
void call_begin(struct call *call);
// Between windows, the sampler still has to know a wait for the GPU from any other.
void call_waits_untraced(bool waits);
void call_end(const struct call *call, int64_t status, uint64_t flags, uint64_t event, const void *waited_for,
              size_t wait_count);
