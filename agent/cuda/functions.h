// Which CUDA functions are recorded, and where their arguments lie in CUPTI's parameter blocks.
#pragma once

#include <stdint.h>

enum action {
    NO_ACTION,
    ALLOCATES,         // (pointer out, bytes)
    ALLOCATES_PITCHED, // (pointer out, pitch out, width, height)
    REGISTERS,         // (pointer, bytes)
    RESERVES,          // (handle out, bytes), to be mapped later
    FREES,             // (pointer)
    INSTANTIATES,      // (graph out, graph, flags)
    INSTANTIATES_WITH, // (graph out, graph, pointer to flags)
    CREATES_CONDITION,
    CREATES_CONTEXT,
    BEGINS_CAPTURE,
    ENDS_CAPTURE,
    STARTS_PROFILER,
    STOPS_PROFILER,
};

// The stream of a launch with a configuration block lies in that block.
enum { NO_ARGUMENT = -1, IN_CONFIGURATION = -2, DEFAULT_STREAM = -3 };

struct function {
    const char *name; // without cu or cuda and version; a last * stands for any ending
    uint32_t role;
    int16_t stream; // the word at which each argument lies
    int16_t event;
    enum action action;
    uint8_t memory;
};

// NULL for a function that is not worth its cost.
const struct function *cuda_function_named(const char *name);
