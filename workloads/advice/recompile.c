// Builds its program again in every step, with the step's number as a constant.
#include "opencl_case.h"

#include <unistd.h>

enum { COUNT = 1 << 12, STEPS = 8, ROUNDS = 1000 };
static cl_command_queue queue;
static cl_mem values;
static cl_kernel built_once;

static void slow(void) {
    static int builds;
    for (int step = 0; step < STEPS; step++) {
        char flags[64];
        snprintf(flags, sizeof flags, "-DRUN=%d -DSTEP=%d", getpid(), builds++);
        cl_program program = relax_source();
        clBuildProgram(program, 1, &device, flags, NULL, NULL); // advice: recompiling
        launch(queue, clCreateKernel(program, "relax", NULL), values, COUNT, ROUNDS);
    }
    clFinish(queue);
}

static void fixed(void) {
    for (int step = 0; step < STEPS; step++) launch(queue, built_once, values, COUNT, ROUNDS);
    clFinish(queue);
}

int main(int count, char **words) {
    open_device();
    queue = new_queue();
    values = new_buffer(COUNT * sizeof(float));
    built_once = relax_kernel();
    launch(queue, built_once, values, COUNT, 1);
    clFinish(queue);
    return run_versions(count, words, slow, fixed);
}
