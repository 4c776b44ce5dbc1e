// Five queues that are no faster than one, since their copies come from malloc's memory.
#include "opencl_case.h"

enum { COUNT = 1 << 22, BYTES = COUNT * sizeof(float), CHUNKS = 100, QUEUES = 5, ROUNDS = 3500 };
static cl_command_queue queues[QUEUES];
static cl_mem chunks[QUEUES];
static char *pageable[QUEUES], *pinned[QUEUES];
static cl_kernel kernel;

static void run_from(char **host) {
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        int i = chunk % QUEUES;
        clEnqueueWriteBuffer(queues[i], chunks[i], CL_FALSE, 0, BYTES, host[i], 0, NULL, NULL); // advice: pageable
        launch(queues[i], kernel, chunks[i], COUNT, ROUNDS);
        clEnqueueReadBuffer(queues[i], chunks[i], CL_FALSE, 0, BYTES, host[i], 0, NULL, NULL); // advice: pageable
        clFlush(queues[i]);
    }
    for (int i = 0; i < QUEUES; i++) clFinish(queues[i]);
}

static void slow(void) { run_from(pageable); }

static void fixed(void) { run_from(pinned); }

int main(int count, char **words) {
    open_device();
    kernel = relax_kernel();
    for (int i = 0; i < QUEUES; i++) {
        queues[i] = new_queue();
        chunks[i] = new_buffer(BYTES);
        pageable[i] = memset(malloc(BYTES), 1, BYTES);
        pinned[i] = memset(pinned_bytes(queues[i], BYTES), 1, BYTES);
        launch(queues[i], kernel, chunks[i], COUNT, 1);
        clFinish(queues[i]);
    }
    return run_versions(count, words, slow, fixed);
}
