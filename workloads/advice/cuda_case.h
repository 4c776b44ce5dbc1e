#pragma once

#include "case.h"

static __global__ void relax(float *values, int count, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        float value = values[i];
        for (int round = 0; round < rounds; round++) value = value * 0.999f + 0.5f;
        values[i] = value;
    }
}

#define RELAX(values, count, rounds, stream) relax<<<((count) + 255) / 256, 256, 0, stream>>>(values, count, rounds)

// Zeroed, with the kernel loaded.
static float *device_floats(int count) {
    float *values;
    if (cudaMalloc(&values, count * sizeof(float)) != cudaSuccess) {
        fprintf(stderr, "This needs a CUDA device.\n");
        exit(1);
    }
    cudaMemset(values, 0, count * sizeof(float));
    RELAX(values, count, 1, 0);
    cudaDeviceSynchronize();
    return values;
}
