// Fetches each batch from a slow source only when it is needed. The fix has threads fetch ahead.
#include "opencl_case.h"

#include <pthread.h>
#include <unistd.h>

enum { COUNT = 1 << 12, STEPS = 40, FETCH_MICROSECONDS = 12000, ROUNDS = 1000, FETCHERS = 4 };
static cl_command_queue queue;
static cl_mem values;
static cl_kernel kernel;
static int fetched[2];

static void *fetch_ahead(void *unused) {
    for (int batch = 0; batch < STEPS / FETCHERS; batch++) {
        usleep(FETCH_MICROSECONDS);
        if (write(fetched[1], "", 1) != 1) exit(1);
    }
    return unused;
}

static void train(void) {
    compute_for(8e-3);
    launch(queue, kernel, values, COUNT, ROUNDS);
    clFlush(queue);
}

static void slow(void) {
    for (int step = 0; step < STEPS; step++) {
        usleep(FETCH_MICROSECONDS); // advice: input
        train();
    }
    clFinish(queue);
}

static void fixed(void) {
    pthread_t fetchers[FETCHERS];
    for (int i = 0; i < FETCHERS; i++) pthread_create(&fetchers[i], NULL, fetch_ahead, NULL);
    char batch;
    for (int step = 0; step < STEPS && read(fetched[0], &batch, 1) == 1; step++) train();
    clFinish(queue);
    for (int i = 0; i < FETCHERS; i++) pthread_join(fetchers[i], NULL);
}

int main(int count, char **words) {
    open_device();
    queue = new_queue();
    values = new_buffer(COUNT * sizeof(float));
    kernel = relax_kernel();
    launch(queue, kernel, values, COUNT, 1);
    clFinish(queue);
    return pipe(fetched) || run_versions(count, words, slow, fixed);
}
