// What walking a native stack needs of the system.
#pragma once

#include "platform/processor.h"

struct os_code {
    const char *path;
    uintptr_t bias;
    const uint8_t *unwind_index; // .eh_frame_hdr, or NULL; on Windows the image's start
};

// Shows the executable or library that holds an address. It can't be unloaded during the visit.
typedef void os_code_visitor(const struct os_code *code, void *context);
bool os_visit_code(uintptr_t address, os_code_visitor *visit, void *context);

// The end of the calling thread's stack, or 0 if `stack` lies on another, such as a fiber's.
uintptr_t os_own_stack_end(uintptr_t stack);
