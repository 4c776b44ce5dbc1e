// `warpline demo`: heat spreading along a rod, written the way such programs often start out.
#include "device.h"

#include <stdio.h>
#include <string.h>

enum { CELLS = 1 << 21, ROUNDS = 40, STEPS = 10 };

static double total_heat(const float *rod) {
    double total = 0;
    for (size_t cell = 0; cell < CELLS; cell++) {
        total += rod[cell];
    }
    return total;
}

int main(int count, char **arguments) {
    const struct device *device = cuda_device(CELLS);
    device = device ? device : opencl_device(CELLS);
    if (!device) {
        fputs("The demo found no CUDA GPU and no OpenCL platform. Install a GPU's driver, or PoCL.\n", stderr);
        return 1;
    }
    if (count > 1 && strcmp(arguments[1], "--probe") == 0) {
        return 0;
    }
    static float rod[CELLS];
    rod[CELLS / 2] = 1000;
    double heat = 0;
    for (int round = 0; round < ROUNDS; round++) {
        device->upload(rod);
        for (int step = 0; step < STEPS; step++) {
            device->diffuse();
        }
        device->cool();
        device->download(rod);
        heat = total_heat(rod);
    }
    printf("Heat left in the rod: %.1f\n", heat);
    return 0;
}
