// Sends independent chunks through one stream, so no copy runs beside a kernel.
#include "cuda_case.h"

enum { COUNT = 1 << 22, BYTES = COUNT * sizeof(float), CHUNKS = 240, STREAMS = 4, ROUNDS = 3500 };
static float *chunks[STREAMS], *host[STREAMS];
static cudaStream_t streams[STREAMS];

static void run_on(int stream_count) {
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        int i = chunk % stream_count;
        cudaMemcpyAsync(chunks[i], host[i], BYTES, cudaMemcpyHostToDevice, streams[i]); // advice: no-overlap
        RELAX(chunks[i], COUNT, ROUNDS, streams[i]);
        cudaMemcpyAsync(host[i], chunks[i], BYTES, cudaMemcpyDeviceToHost, streams[i]);
    }
    cudaDeviceSynchronize();
}

static void slow(void) { run_on(1); }

static void fixed(void) { run_on(STREAMS); }

int main(int count, char **words) {
    for (int i = 0; i < STREAMS; i++) {
        chunks[i] = device_floats(COUNT);
        cudaMallocHost(&host[i], BYTES);
        cudaStreamCreate(&streams[i]);
    }
    return run_versions(count, words, slow, fixed);
}
