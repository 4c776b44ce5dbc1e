// Tells which of PyTorch's operators each launch belongs to, and with which inputs.
#pragma once

#include "records/records.h"

#include <stdint.h>

struct launch {
    uint64_t role;
    uint64_t stack;
    uint64_t autograd;
    uint64_t kernel_text;
    uint64_t size; // a hash of its grid, or its bytes
};

// Never 0, and with room for the flags.
static inline uint64_t operator_id_from(uint64_t hash) { return (hash | 1ULL << 63) & ~(uint64_t)OPERATOR_FLAGS; }

// As records.def describes it, or 0.
uint64_t operator_of(const struct launch *launch);
// Launches are coming whose operators must not be missed, such as those that make a graph.
void operators_expect(void);
// The same, if nothing has been launched yet. A program that never calls a GPU API is never watched.
void operators_expect_first(void);
// No launches will be seen for a while, so nothing would switch the observer off.
void operators_rest(void);
// A new capture knows none of them.
void operators_forget(void);
