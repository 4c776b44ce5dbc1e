// Enqueues empty OpenCL kernels. With OWN_EVENTS set it times them itself, as users do by hand.
#include "worker.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>
#include <stdlib.h>

enum { LAUNCHES = 5000 };

static cl_command_queue queue;
static cl_kernel kernel;
static bool own_events;
static long timed;

static void enqueue(const char *name) {
    (void)name;
    static cl_event events[LAUNCHES];
    size_t one = 1;
    for (int i = 0; i < LAUNCHES; i++) {
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, own_events ? &events[i] : NULL);
    }
    clFinish(queue);
    for (int i = 0; own_events && i < LAUNCHES; i++) {
        cl_ulong time = 0;
        clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_START, sizeof time, &time, NULL);
        timed += clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof time, &time, NULL) == CL_SUCCESS;
        clReleaseEvent(events[i]);
    }
}

int main(void) {
    const char *source = "kernel void nothing() {}";
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    own_events = getenv("OWN_EVENTS") != NULL;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        fputs("No OpenCL device.\n", stderr);
        return 1;
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, own_events ? CL_QUEUE_PROFILING_ENABLE : 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    kernel = clCreateKernel(program, "nothing", NULL);
    serve(enqueue);
    printf("kernels %ld\n", timed);
    return 0;
}
