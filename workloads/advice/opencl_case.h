#pragma once

#include "case.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static cl_device_id device;
static cl_context context;

static inline void open_device(void) {
    cl_platform_id platform;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        fprintf(stderr, "This needs an OpenCL device.\n");
        exit(1);
    }
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
}

static inline cl_command_queue new_queue(void) { return clCreateCommandQueue(context, device, 0, NULL); }

static inline cl_mem new_buffer(size_t bytes) { return clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL); }

static inline char *pinned_bytes(cl_command_queue queue, size_t bytes) {
    cl_mem memory = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
    return clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL);
}

static inline cl_program relax_source(void) {
    const char *source = "kernel void relax(global float *values, int rounds) {"
                         "  float value = values[get_global_id(0)];"
                         "  for (int round = 0; round < rounds; round++) value = value * 0.999f + 0.5f;"
                         "  values[get_global_id(0)] = value;"
                         "}";
    return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

static inline cl_kernel relax_kernel(void) {
    cl_program program = relax_source();
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    return clCreateKernel(program, "relax", NULL);
}

static inline void launch(cl_command_queue queue, cl_kernel kernel, cl_mem values, size_t count, int rounds) {
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &values);
    clSetKernelArg(kernel, 1, sizeof rounds, &rounds);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
}
