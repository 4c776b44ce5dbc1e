// Runs with CUDA_LAUNCH_BLOCKING=1. CUDA reads that once, so the first word decides for the whole process.
#include "cuda_case.h"

enum { COUNT = 1 << 20, STEPS = 4000, ROUNDS = 1200 };
static float *values;

static void loop(void) {
    for (int step = 0; step < STEPS; step++) {
        compute_for(20e-6);
        RELAX(values, COUNT, ROUNDS, 0); // advice: launch-blocking
    }
    cudaDeviceSynchronize();
}

int main(int count, char **words) {
    setenv("CUDA_LAUNCH_BLOCKING", count > 1 && strcmp(words[1], "slow") == 0 ? "1" : "0", 1);
    values = device_floats(COUNT);
    return run_versions(count, words, loop, loop);
}
