// A loop of known work, for recordings that trace only some of it: `loop [STEPS]`. Each step launches `relax` twice,
// and every seventh launches `seventh` too. Files in its folder steer it: `slow` adds a pause to each step, `hang` has
// it wait for a kernel that can't start until the file has gone, and `stop` ends it.
#include "../advice/opencl_case.h"

#include <pthread.h>
#include <unistd.h>

enum { CELLS = 16, ROUNDS = 2000, PAUSE_MICROSECONDS = 1000, SLOW_MICROSECONDS = 100000, PERIOD = 7 };

static bool exists(const char *name) { return access(name, F_OK) == 0; }

static cl_kernel small_kernel(const char *name) {
    const char *source = "kernel void seventh(global float *values, int rounds) { values[get_global_id(0)] += rounds; }"
                         "kernel void stuck(global float *values, int rounds) {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    return clCreateKernel(program, name, NULL);
}

static void *release_later(void *gate) {
    while (exists("hang")) {
        usleep(SLOW_MICROSECONDS); // RELEASE
    }
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

static void hang(cl_command_queue queue, cl_kernel stuck, cl_mem values) {
    cl_event gate = clCreateUserEvent(context, NULL);
    pthread_t releaser;
    pthread_create(&releaser, NULL, release_later, gate);
    clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
    launch(queue, stuck, values, CELLS, 0);
    clFinish(queue); // HANG
    pthread_join(releaser, NULL);
}

int main(int count, char **arguments) {
    long steps = count > 1 ? strtol(arguments[1], NULL, 10) : 1000000000;
    open_device();
    cl_command_queue queue = new_queue();
    float cells[CELLS] = {0};
    cl_mem values = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof cells, cells, NULL);
    cl_kernel relax = relax_kernel();
    cl_kernel seventh = small_kernel("seventh");
    cl_kernel stuck = small_kernel("stuck");
    long step = 0;
    for (; step < steps && !exists("stop"); step++) {
        launch(queue, relax, values, CELLS, ROUNDS);
        launch(queue, relax, values, CELLS, ROUNDS);
        if (step % PERIOD == 0) {
            launch(queue, seventh, values, CELLS, 1);
        }
        clFinish(queue);
        usleep(PAUSE_MICROSECONDS);
        if (exists("slow")) {
            usleep(SLOW_MICROSECONDS); // SLOW
        }
        if (exists("hang")) {
            hang(queue, stuck, values);
        }
        if (step == PERIOD) {
            puts("looping");
            fflush(stdout);
        }
    }
    clEnqueueReadBuffer(queue, values, CL_TRUE, 0, sizeof cells, cells, 0, NULL, NULL);
    printf("%ld steps gave %.3f\n", step, cells[0]);
    return 0;
}
