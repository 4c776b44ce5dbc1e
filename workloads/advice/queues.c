// Four queues that take turns, since each is finished before the next gets work.
#include "opencl_case.h"

enum { COUNT = 1 << 22, BYTES = COUNT * sizeof(float), CHUNKS = 200, QUEUES = 4, ROUNDS = 3500 };
static cl_command_queue queues[QUEUES];
static cl_mem chunks[QUEUES];
static char *host[QUEUES];
static cl_kernel kernel;

static void enqueue_chunk(int i) {
    clEnqueueWriteBuffer(queues[i], chunks[i], CL_FALSE, 0, BYTES, host[i], 0, NULL, NULL);
    launch(queues[i], kernel, chunks[i], COUNT, ROUNDS);
    clEnqueueReadBuffer(queues[i], chunks[i], CL_FALSE, 0, BYTES, host[i], 0, NULL, NULL);
}

static void slow(void) {
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        enqueue_chunk(chunk % QUEUES);
        clFinish(queues[chunk % QUEUES]); // advice: no-overlap
    }
}

static void fixed(void) {
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        enqueue_chunk(chunk % QUEUES);
        clFlush(queues[chunk % QUEUES]);
    }
    for (int i = 0; i < QUEUES; i++) clFinish(queues[i]);
}

int main(int count, char **words) {
    open_device();
    kernel = relax_kernel();
    for (int i = 0; i < QUEUES; i++) {
        queues[i] = new_queue();
        chunks[i] = new_buffer(BYTES);
        host[i] = memset(pinned_bytes(queues[i], BYTES), 1, BYTES);
        launch(queues[i], kernel, chunks[i], COUNT, 1);
    }
    for (int i = 0; i < QUEUES; i++) clFinish(queues[i]);
    return run_versions(count, words, slow, fixed);
}
