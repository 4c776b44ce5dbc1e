#include "stacks/autograd.h"

#include "agent.h"

// What get_current_node() returns: a shared_ptr, or in later versions of PyTorch an intrusive_ptr, which leaves the
// second word alone. C++ returns either through a hidden first argument.
struct node_pointer {
    char *node;
    char *counts;
};

enum { COUNT_OFFSET = 8, SEQUENCE_IF_SHARED = 24, SEQUENCE_IF_INTRUSIVE = 16 };

static uint64_t (*next_sequence_number)(void);
static void (*_Atomic current_node)(struct node_pointer *result);

void autograd_discover(void) {
    void *torch = current_node || !options.stacks ? NULL : os_open_loaded("libtorch_cpu.so");
    if (torch && (next_sequence_number = os_symbol(torch, "_ZN2at15sequence_number4peekEv"))) {
        current_node = os_symbol(torch, "_ZN5torch8autograd16get_current_nodeEv");
    }
}

uint64_t autograd_position(void) {
    if (!current_node) {
        return 0;
    }
    struct node_pointer running = {0};
    current_node(&running);
    if (!running.node) {
        return next_sequence_number();
    }
    uint64_t number = *(uint64_t *)(running.node + (running.counts ? SEQUENCE_IF_SHARED : SEQUENCE_IF_INTRUSIVE));
    // Drops the reference that we were given. The engine holds others, so it is never the last.
    atomic_fetch_sub((_Atomic uint32_t *)((running.counts ? running.counts : running.node) + COUNT_OFFSET), 1);
    return AUTOGRAD_BACKWARD | (number & (AUTOGRAD_BACKWARD - 1));
}
