// An OpenCL.dll for the demo, in front of Wine's, which leads to Linux's OpenCL but takes no layers.
#include "opencl/opencl.h"

#include <CL/cl_layer.h>
#include <windows.h>

static const cl_icd_dispatch *load_through_layer(void) {
    static cl_icd_dispatch driver;
    HMODULE library = LoadLibraryW(L"C:\\windows\\system32\\opencl.dll");
#define BIND(name) driver.name = (void *)GetProcAddress(library, #name)
    BIND(clGetPlatformIDs), BIND(clGetPlatformInfo), BIND(clGetDeviceIDs), BIND(clGetDeviceInfo);
    BIND(clCreateContext), BIND(clCreateCommandQueue), BIND(clGetCommandQueueInfo), BIND(clCreateBuffer);
    BIND(clGetMemObjectInfo), BIND(clCreateProgramWithSource), BIND(clBuildProgram), BIND(clGetProgramInfo);
    BIND(clCreateKernel), BIND(clGetKernelInfo), BIND(clGetKernelWorkGroupInfo), BIND(clSetKernelArg);
    BIND(clEnqueueNDRangeKernel), BIND(clEnqueueReadBuffer), BIND(clEnqueueWriteBuffer);
    BIND(clFlush), BIND(clFinish), BIND(clWaitForEvents);
    BIND(clGetEventInfo), BIND(clGetEventProfilingInfo), BIND(clRetainEvent), BIND(clReleaseEvent);
    BIND(clSetMemObjectDestructorCallback), BIND(clGetContextInfo), BIND(clRetainMemObject), BIND(clReleaseMemObject);
    wchar_t path[4096] = L"";
    GetEnvironmentVariableW(L"OPENCL_LAYERS", path, ARRAYSIZE(path));
    pfn_clInitLayer start = (void *)GetProcAddress(LoadLibraryW(path), "clInitLayer");
    const cl_icd_dispatch *layer = NULL;
    start(sizeof driver / sizeof(void *), &driver, &(cl_uint){0}, &layer);
    return layer;
}

// Each is exported as a jump into the layer, which needs no list of its parameters and leaves no frame.
#define FORWARDED(DO)                                                                                                  \
    DO(clGetDeviceIDs)                                                                                                 \
    DO(clCreateContext)                                                                                                \
    DO(clCreateCommandQueue)                                                                                           \
    DO(clCreateProgramWithSource)                                                                                      \
    DO(clBuildProgram)                                                                                                 \
    DO(clCreateKernel)                                                                                                 \
    DO(clCreateBuffer) DO(clSetKernelArg) DO(clEnqueueNDRangeKernel) DO(clEnqueueReadBuffer) DO(clEnqueueWriteBuffer)
#define DEFINE(name)                                                                                                   \
    void *layers_##name;                                                                                               \
    __asm__(".text\n.globl " #name "\n" #name ": jmp *layers_" #name "(%rip)");
FORWARDED(DEFINE)

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    const cl_icd_dispatch *layer = load_through_layer();
#define AIM(name) layers_##name = (void *)layer->name;
    FORWARDED(AIM)
    return layer->clGetPlatformIDs(room, platforms, count);
}
