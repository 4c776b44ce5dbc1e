// Runs kernels on Linux's OpenCL through Wine's opencl.dll. That takes no layers, so this does a loader's part too.
#include "opencl/opencl.h"

#include <CL/cl_layer.h>
#include <stdio.h>
#include <windows.h>

enum { KERNELS = 200 };

static const cl_icd_dispatch *load_through_layer(void) {
    static cl_icd_dispatch driver;
    HMODULE library = LoadLibraryW(L"opencl.dll");
#define BIND(name) driver.name = (void *)GetProcAddress(library, #name)
    BIND(clGetPlatformIDs), BIND(clGetPlatformInfo), BIND(clGetDeviceIDs), BIND(clGetDeviceInfo);
    BIND(clCreateContext), BIND(clCreateCommandQueue), BIND(clGetCommandQueueInfo), BIND(clCreateBuffer);
    BIND(clGetMemObjectInfo), BIND(clCreateProgramWithSource), BIND(clBuildProgram), BIND(clGetProgramInfo);
    BIND(clCreateKernel), BIND(clGetKernelInfo), BIND(clGetKernelWorkGroupInfo), BIND(clSetKernelArg);
    BIND(clEnqueueNDRangeKernel), BIND(clEnqueueReadBuffer), BIND(clFlush), BIND(clFinish), BIND(clWaitForEvents);
    BIND(clGetEventInfo), BIND(clGetEventProfilingInfo), BIND(clRetainEvent), BIND(clReleaseEvent);
    BIND(clSetMemObjectDestructorCallback), BIND(clGetContextInfo), BIND(clRetainMemObject), BIND(clReleaseMemObject);
    wchar_t path[4096] = L"";
    GetEnvironmentVariableW(L"OPENCL_LAYERS", path, ARRAYSIZE(path));
    pfn_clInitLayer start = (void *)GetProcAddress(LoadLibraryW(path), "clInitLayer");
    const cl_icd_dispatch *layer = NULL;
    start(sizeof driver / sizeof(void *), &driver, &(cl_uint){0}, &layer);
    return layer;
}

int main(void) {
    const cl_icd_dispatch *cl = load_through_layer();
    const char *source = "kernel void count(global int *total) { ++*total; }";
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_int total = 0;
    cl->clGetPlatformIDs(1, &platform, NULL);
    cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = cl->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = cl->clCreateCommandQueue(context, device, 0, NULL);
    cl_mem cell = cl->clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof total, &total, NULL);
    cl_program program = cl->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl->clBuildProgram(program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = cl->clCreateKernel(program, "count", NULL);
    cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), &cell);
    for (int i = 0; i < KERNELS; i++) {
        cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
    }
    cl->clEnqueueReadBuffer(queue, cell, CL_TRUE, 0, sizeof total, &total, 0, NULL, NULL);
    printf("%d", total);
    fflush(stdout);
    ExitProcess(0);
}
