#include <stdio.h>

__global__ void answer(int *to) { *to = 42; }

int main() {
    int *cell = NULL;
    int result = 0;
    cudaError_t status = cudaMalloc(&cell, sizeof result);
    if (status == cudaSuccess) {
        answer<<<1, 1>>>(cell);
        status = cudaGetLastError();
    }
    if (status == cudaSuccess) {
        status = cudaMemcpy(&result, cell, sizeof result, cudaMemcpyDeviceToHost);
    }
    printf("%s; the kernel gave %d\n", cudaGetErrorString(status), result);
    return result != 42;
}
