#include "device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static const char *source = "kernel void diffuse(global const float *from, global float *to) {"
                            "  int i = get_global_id(0), last = get_global_size(0) - 1;"
                            "  to[i] = (from[max(i - 1, 0)] + 2 * from[i] + from[min(i + 1, last)]) / 4;"
                            "}"
                            "kernel void cool(global const float *from, global float *to) {"
                            "  to[get_global_id(0)] = from[get_global_id(0)] * 0.99f;"
                            "}";

static void *loader;
static cl_command_queue queue;
static cl_kernel kernels[2];
static cl_mem rods[2];
static size_t cell_count;

#define CL(function) ((__typeof__(function) *)dlsym(loader, #function))

static void launch(cl_kernel kernel) {
    CL(clSetKernelArg)(kernel, 0, sizeof(cl_mem), &rods[0]);
    CL(clSetKernelArg)(kernel, 1, sizeof(cl_mem), &rods[1]);
    CL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &cell_count, NULL, 0, NULL, NULL);
    cl_mem written = rods[1];
    rods[1] = rods[0];
    rods[0] = written;
}

static void diffuse(void) { launch(kernels[0]); }

static void cool(void) { launch(kernels[1]); }

static void upload(const float *rod) {
    CL(clEnqueueWriteBuffer)(queue, rods[0], CL_TRUE, 0, cell_count * sizeof *rod, rod, 0, NULL, NULL);
}

static void download(float *rod) {
    CL(clEnqueueReadBuffer)(queue, rods[0], CL_TRUE, 0, cell_count * sizeof *rod, rod, 0, NULL, NULL);
}

const struct device *opencl_device(size_t cells) {
    static const struct device OPENCL_DEVICE = {upload, diffuse, cool, download};
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    loader = open_quietly(OPENCL_LOADER);
    if (!loader || CL(clGetPlatformIDs)(1, &platform, NULL) ||
        CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        return NULL;
    }
    cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    queue = CL(clCreateCommandQueue)(context, device, 0, NULL);
    cl_program program = CL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    if (CL(clBuildProgram)(program, 1, &device, "", NULL, NULL)) {
        return NULL;
    }
    cell_count = cells;
    for (int i = 0; i < 2; i++) {
        kernels[i] = CL(clCreateKernel)(program, i ? "cool" : "diffuse", NULL);
        rods[i] = CL(clCreateBuffer)(context, CL_MEM_READ_WRITE, cells * sizeof(float), NULL, NULL);
    }
    return &OPENCL_DEVICE;
}
