// CUDA's launches as marks for the clock of steps.
#include "capture/intern.h"
#include "capture/writer.h"
#include "cuda/cuda.h"
#include "recording/recording.h"
#include "step_clock.h"

void cuda_mark_launch(uint64_t role, uint64_t kernel_text, const char *symbol) {
    static const char GRAPH[] = "a CUDA graph";
    enum clock_edge edge = EDGE_NONE;
    if (role == ROLE_GRAPH) {
        edge = step_clock_mark(options.watch_steps ? MARK_WAIT : MARK_LAUNCH, hash_bytes(GRAPH, sizeof GRAPH), GRAPH);
    } else if (kernel_text) {
        edge = step_clock_mark(MARK_LAUNCH, kernel_text, symbol);
    }
    if (edge != EDGE_NONE) {
        int (*synchronize)(void) = os_symbol(os_open_loaded("libcuda.so"), "cuCtxSynchronize");
        if (synchronize) {
            synchronize();
        }
        step_clock_pass(edge);
    }
}
