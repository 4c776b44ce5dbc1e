// Uploads a matrix row by row.
#include "cuda_case.h"

enum { ROWS = 256, COLUMNS = 256, STEPS = 40 };
static float *matrix, *host;

static void slow(void) {
    for (int step = 0; step < STEPS; step++) {
        for (int at = 0; at < ROWS * COLUMNS; at += COLUMNS) {
            cudaMemcpy(matrix + at, host + at, COLUMNS * sizeof(float), cudaMemcpyDefault); // advice: small-copies
        }
        RELAX(matrix, ROWS * COLUMNS, 20000, 0);
    }
    cudaDeviceSynchronize();
}

static void fixed(void) {
    for (int step = 0; step < STEPS; step++) {
        cudaMemcpy(matrix, host, ROWS * COLUMNS * sizeof(float), cudaMemcpyDefault);
        RELAX(matrix, ROWS * COLUMNS, 20000, 0);
    }
    cudaDeviceSynchronize();
}

int main(int count, char **words) {
    matrix = device_floats(ROWS * COLUMNS);
    cudaMallocHost(&host, ROWS * COLUMNS * sizeof(float));
    return run_versions(count, words, slow, fixed);
}
