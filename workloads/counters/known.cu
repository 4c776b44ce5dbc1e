// Kernels whose counters can be worked out by hand. Prints what `nvprof -m` should say of each.
#include <stdio.h>

enum { ROUNDS = 20000, THREADS = 256 };

// Each thread loads one float, and does ROUNDS multiply-adds.
template <int STRIDE> __global__ void known(const float *in, float *out, float factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = in[i * STRIDE];
    for (int round = 0; round < ROUNDS; round++) value = fmaf(value, factor, factor);
    out[i] = value;
}

int main(void) {
    cudaDeviceProp device;
    float *in, *out;
    if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) {
        fprintf(stderr, "This needs a CUDA device.\n");
        return 1;
    }
    // One block for each multiprocessor, so that its warps are all that are ever active there.
    int blocks = device.multiProcessorCount, count = blocks * THREADS;
    cudaMalloc(&in, 4 * count * sizeof(float));
    cudaMalloc(&out, count * sizeof(float));
    cudaMemset(in, 0, 4 * count * sizeof(float));
    for (int i = 0; i < 3; i++) known<1><<<blocks, THREADS>>>(in, out, 0.5f);
    known<4><<<blocks, THREADS>>>(in, out, 0.5f);
    printf("achieved_occupancy %f\n", (double)THREADS / device.maxThreadsPerMultiProcessor);
    printf("gld_efficiency 100%% with stride 1, 25%% with stride 4\n");
    printf("flop_count_sp %lld\n", 2LL * ROUNDS * count);
    return cudaDeviceSynchronize() != cudaSuccess;
}
