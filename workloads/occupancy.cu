// Launches kernels of many shapes, and prints for each what CUDA's own function says of the blocks that fit on one
// multiprocessor. The grid's size numbers the launch.
#include <initializer_list>
#include <stdio.h>

template <int Values, int SharedFloats> __global__ void probe(float *out, int rounds) {
    __shared__ float shared[SharedFloats];
    float values[Values];
#pragma unroll
    for (int i = 0; i < Values; i++) values[i] = out[i];
    for (int round = 0; round < rounds; round++) {
        shared[threadIdx.x % SharedFloats] = values[0];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < Values; i++) values[i] = values[i] * values[(i + 1) % Values] + shared[round];
    }
#pragma unroll
    for (int i = 0; i < Values; i++) out[i] = values[i];
}

static void try_shapes(void (*kernel)(float *, int), float *out) {
    static int grid;
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 80000);
    for (int threads : {1, 32, 48, 96, 128, 200, 256, 384, 640, 1024}) {
        for (int dynamic : {0, 1000, 7300, 20000, 49152, 76800}) {
            int blocks = 0;
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, dynamic);
            if (blocks > 0) {
                kernel<<<++grid, threads, dynamic>>>(out, 0);
                printf("%d,%d\n", grid, blocks);
            }
        }
    }
}

int main(void) {
    float *out;
    cudaMalloc(&out, 4096);
    puts("grid,blocks");
    for (auto kernel : {probe<1, 1>, probe<22, 100>, probe<35, 1>, probe<60, 3000>, probe<100, 1>, probe<190, 500>}) {
        try_shapes(kernel, out);
    }
    return cudaDeviceSynchronize();
}
