// Native stacks, unwound by the tables in .eh_frame, so that code needs no frame pointers.
#pragma once

#include "stacks/stacks.h"

// A stack to unwind: the bytes at `copy` stand for the addresses from `registers.stack` on.
struct stack_view {
    struct os_registers registers;
    const uint8_t *copy;
    size_t bytes;
};

void native_add_own_frames(struct stack_walker *walker);
void native_add_frames(struct stack_walker *walker, const struct stack_view *view);
// The code id of the library that holds an address, or 0.
uint64_t native_code_at(struct stack_walker *walker, uintptr_t address);

void native_discover(void);
// Whether NVRTC or the driver's own compiler is loaded. Time in them can be seen only in native frames.
bool native_has_gpu_compiler(void);
