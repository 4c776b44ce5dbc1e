// Resets the edge of a managed grid on the host between kernels, which drags every page back and forth.
#include "cuda_case.h"

enum { ROWS = 4096, COLUMNS = 1024, STEPS = 30, ROUNDS = 2000 };
static float *grid;

static __global__ void reset_edge(float *cells) { cells[(blockIdx.x * blockDim.x + threadIdx.x) * COLUMNS] = 0; }

static void slow(void) {
    for (int step = 0; step < STEPS; step++) {
        RELAX(grid, ROWS * COLUMNS, ROUNDS, 0);
        cudaDeviceSynchronize();
        for (int row = 0; row < ROWS; row++) grid[row * COLUMNS] = 0; // advice: unified-memory
    }
}

static void fixed(void) {
    for (int step = 0; step < STEPS; step++) {
        RELAX(grid, ROWS * COLUMNS, ROUNDS, 0);
        reset_edge<<<ROWS / 256, 256>>>(grid);
    }
    cudaDeviceSynchronize();
}

int main(int count, char **words) {
    device_floats(1);
    cudaMallocManaged(&grid, ROWS * COLUMNS * sizeof(float));
    memset(grid, 0, ROWS * COLUMNS * sizeof(float));
    return run_versions(count, words, slow, fixed);
}
