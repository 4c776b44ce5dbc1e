// Gets and frees its scratch memory in every step.
#include "cuda_case.h"

enum { COUNT = 1 << 24, STEPS = 200, ROUNDS = 300 };

static void slow(void) {
    for (int step = 0; step < STEPS; step++) {
        float *scratch;
        cudaMalloc(&scratch, COUNT * sizeof(float)); // advice: allocation-in-loop
        RELAX(scratch, COUNT, ROUNDS, 0);
        cudaFree(scratch);
    }
}

static void fixed(void) {
    float *scratch;
    cudaMalloc(&scratch, COUNT * sizeof(float));
    for (int step = 0; step < STEPS; step++) RELAX(scratch, COUNT, ROUNDS, 0);
    cudaFree(scratch);
}

int main(int count, char **words) {
    device_floats(1);
    return run_versions(count, words, slow, fixed);
}
