// Reads a residual after every kernel, so the host's work and the device's take turns.
#include "cuda_case.h"

enum { COUNT = 1 << 22, STEPS = 600, ROUNDS = 2500 };
static float *values;

static void slow(void) {
    float residual;
    for (int step = 0; step < STEPS; step++) {
        compute_for(300e-6);
        RELAX(values, COUNT, ROUNDS, 0);
        cudaMemcpy(&residual, values, sizeof residual, cudaMemcpyDeviceToHost); // advice: wait-in-loop
    }
}

static void fixed(void) {
    float residual;
    for (int step = 0; step < STEPS; step++) {
        compute_for(300e-6);
        RELAX(values, COUNT, ROUNDS, 0);
    }
    cudaMemcpy(&residual, values, sizeof residual, cudaMemcpyDeviceToHost);
}

int main(int count, char **words) {
    values = device_floats(COUNT);
    return run_versions(count, words, slow, fixed);
}
