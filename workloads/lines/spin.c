#include "spin.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char *source = "kernel void spin(global float *x, int steps) {"
                            "  float value = x[0];"
                            "  for (int i = 0; i < steps; i++) value = value * 0.999f + 1;"
                            "  x[0] = value;"
                            "}";

static cl_command_queue queue;
static cl_kernel kernel;

void spin_open(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        fputs("No OpenCL device.\n", stderr);
        exit(1);
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    kernel = clCreateKernel(program, "spin", NULL);
    float zero = 0;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
}

void spin_launch(int steps) {
    size_t one = 1;
    clSetKernelArg(kernel, 1, sizeof steps, &steps);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    clFlush(queue);
}

void spin_wait(void) { clFinish(queue); }

double spin_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void spin_compute(double seconds) {
    for (double end = spin_clock() + seconds; spin_clock() < end;) {
    }
}
