// Enqueues empty OpenCL kernels, on a GPU if any. With OWN_EVENTS set it times them itself, as users do by hand.
#include "worker.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>
#include <stdlib.h>

enum { LAUNCHES = 5000, MAX_PLATFORMS = 16 };

static cl_command_queue queue;
static cl_kernel kernel;
static bool own_events;
static long timed;

static void enqueue_batch(void) {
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

// The name starts with the number of batches.
static void enqueue(const char *name) {
    for (long batches = strtol(name, NULL, 10); batches > 0; batches--) {
        enqueue_batch();
    }
}

static cl_device_id first_device(cl_device_type type) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    cl_device_id device = NULL;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS && !device; i++) {
        clGetDeviceIDs(platforms[i], type, 1, &device, NULL);
    }
    return device;
}

int main(void) {
    const char *source = "kernel void nothing() {}";
    cl_device_id device = first_device(CL_DEVICE_TYPE_GPU);
    device = device ? device : first_device(CL_DEVICE_TYPE_ALL);
    own_events = getenv("OWN_EVENTS") != NULL;
    if (!device) {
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
