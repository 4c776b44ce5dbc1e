// Launches kernels that take less time than their launch.
#include "cuda_case.h"

enum { COUNT = 1024, KERNELS = 200, STEPS = 150 };
static float *values;
static cudaStream_t stream;

static void launch_step(void) {
    for (int i = 0; i < KERNELS; i++) {
        RELAX(values, COUNT, 4, stream); // advice: launch-bound
    }
}

static void slow(void) {
    for (int step = 0; step < STEPS; step++) launch_step();
    cudaStreamSynchronize(stream);
}

static void fixed(void) {
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    launch_step();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&replay, graph);
    for (int step = 0; step < STEPS; step++) cudaGraphLaunch(replay, stream);
    cudaStreamSynchronize(stream);
}

int main(int count, char **words) {
    values = device_floats(COUNT);
    cudaStreamCreate(&stream);
    return run_versions(count, words, slow, fixed);
}
