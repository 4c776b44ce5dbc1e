// Times each node of PyTorch's backward pass, through the observers that its own profiler uses.
#include "agent.h"
#include "stacks/autograd.h"

enum { SCOPE_BACKWARD_FUNCTION = 1, ROOM_FOR_FLAGS = 64 };

// at::RecordFunctionCallback. The scopes are followed by switches, all of which stay off.
struct observer {
    void *(*start)(void **context, const void *function);
    void (*end)(const void *function, void *context);
    double sampling_probability;
    bool scopes[ROOM_FOR_FLAGS];
};

static int (*current_pass)(void);

// C++ returns the unique_ptr through a hidden first argument.
static void *node_starts(void **context, const void *function) {
    (void)function;
    if (agent_recording()) {
        WRITE(node_begin, .node = autograd_running_node(), .pass = (uint64_t)current_pass());
    }
    *context = NULL;
    return context;
}

static void node_ends(const void *function, void *context) {
    (void)function;
    (void)context;
    if (agent_recording()) {
        WRITE(node_end, );
    }
}

// False where this PyTorch lacks what that takes.
OS_EXPORT bool warpline_layers_watch_backward(void) {
    void *torch = autograd_bind();
    if (!torch || current_pass) {
        return current_pass != NULL;
    }
    uint64_t (*add_observer)(struct observer) =
        os_symbol(torch, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE");
    if (!add_observer || !(current_pass = os_symbol(torch, "_ZN5torch8autograd25get_current_graph_task_idEv"))) {
        return false;
    }
    add_observer((struct observer){node_starts, node_ends, 1.0, {[SCOPE_BACKWARD_FUNCTION] = true}});
    return true;
}
