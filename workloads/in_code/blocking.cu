// Times the launch of a kernel that runs for 200 ms. Its arguments are settings for warpline_configure.
#include "warpline.h"

#include <chrono>

__global__ void spin(long long nanoseconds) {
    long long start = 0;
    long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do {
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    } while (now - start < nanoseconds);
}

int main(int count, char **arguments) {
    if (count > 1 && warpline_configure(arguments + 1) != 0) {
        return 1;
    }
    spin<<<1, 1>>>(0);
    cudaDeviceSynchronize();
    auto start = std::chrono::steady_clock::now();
    spin<<<1, 1>>>(200000000);
    std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    printf("The launch took %.3f ms\n", taken.count());
    return cudaDeviceSynchronize() != cudaSuccess;
}
