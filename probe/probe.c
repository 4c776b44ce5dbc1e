// Looks at drivers and libraries for `warpline doctor`, in a process of its own: a broken one may crash or hang.
// It prints lines of NAME=VALUE, and the doctor draws the conclusions.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <string.h>

#include "libraries.h"

#ifndef _WIN32
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

enum { ANSWER = 42, MAX_PLATFORMS = 16, MISSING_FUNCTION = -1, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

static void *library;

#define CALL(name, parameters, ...)                                                                                    \
    (dlsym(library, #name) ? ((int(*) parameters)dlsym(library, #name))(__VA_ARGS__) : MISSING_FUNCTION)
#define OPENCL(name) ((__typeof__(name) *)dlsym(library, #name))

static int load(const char *name) { return (library = open_and_tell(name)) != NULL; }

static void describe_driver(void) {
    int number = 0;
    (void)CALL(cuDriverGetVersion, (int *), &number);
    printf("version=%d\n", number);
    int status = CALL(cuInit, (unsigned), 0);
    const char *words = NULL;
    (void)CALL(cuGetErrorString, (int, const char **), status, &words);
    printf("status=%d\nwords=%s\n", status, words ? words : "");
    int count = 0;
    for (int device = 0; status == 0 && CALL(cuDeviceGetCount, (int *), &count) == 0 && device < count; device++) {
        char name[256] = "";
        int major = 0;
        int minor = 0;
        (void)CALL(cuDeviceGetName, (char *, int, int), name, sizeof name, device);
        (void)CALL(cuDeviceGetAttribute, (int *, int, int), &major, CAPABILITY_MAJOR, device);
        (void)CALL(cuDeviceGetAttribute, (int *, int, int), &minor, CAPABILITY_MINOR, device);
        printf("gpu=%d %s\n", 10 * major + minor, name);
    }
}

static void ignore_callback(void) {}

// Without one that works, CUPTI 13.2 crashes in any call.
static int has_driver(void) {
    void *driver = open_quietly(CUDA_DRIVER);
    int (*start)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
    return start && start(0) == 0;
}

// A symbol may come from one of the library's dependencies, so the name decides what is asked.
static void describe_library(const char *path) {
    const char *name = path;
    for (const char *slash; (slash = strpbrk(name, "/\\"));) {
        name = slash + 1;
    }
    size_t (*cudnn_version)(void) = dlsym(library, "cudnnGetVersion");
    size_t (*cudnn_runtime)(void) = dlsym(library, "cudnnGetCudartVersion");
    int number = 0;
    int minor = 0;
    void *subscriber = NULL;
    if (strstr(name, "cudnn") && cudnn_version) {
        printf("version=%zu\ncuda=%zu\n", cudnn_version(), cudnn_runtime ? cudnn_runtime() : 0);
    } else if (strstr(name, "cupti") && has_driver() && CALL(cuptiGetVersion, (int *), &number) == 0) {
        printf("version=%d\n", number);
        printf("status=%d\n", CALL(cuptiSubscribe, (void **, void *, void *), &subscriber, ignore_callback, NULL));
    } else if (strstr(name, "nvJitLink") && CALL(nvJitLinkVersion, (int *, int *), &number, &minor) == 0) {
        printf("version=%d\n", 1000 * number + 10 * minor);
    } else if (strstr(name, "cudart") && CALL(cudaRuntimeGetVersion, (int *), &number) == 0) {
        printf("version=%d\n", number);
    }
}

static int run_cuda_kernel(void) {
    char ptx[] = ".version 6.0\n.target sm_50\n.address_size 64\n.entry answer(.param .u64 to) {"
                 ".reg .u64 p; ld.param.u64 p, [to]; st.u32 [p], 42; ret; }\n";
    int major = 0;
    void *context = NULL;
    void *module = NULL;
    void *kernel = NULL;
    void *cell = NULL;
    int result = 0;
    int status = CALL(cuInit, (unsigned), 0);
    if (status == 0 && CALL(cuDeviceGetAttribute, (int *, int, int), &major, CAPABILITY_MAJOR, 0) == 0 && major < 5) {
        *strstr(ptx, "50") = '3';
    }
    status = status ? status : CALL(cuDevicePrimaryCtxRetain, (void **, int), &context, 0);
    status = status ? status : CALL(cuCtxSetCurrent, (void *), context);
    status = status ? status : CALL(cuModuleLoadData, (void **, const void *), &module, ptx);
    status = status ? status : CALL(cuModuleGetFunction, (void **, void *, const char *), &kernel, module, "answer");
    status = status ? status : CALL(cuMemAlloc_v2, (void **, size_t), &cell, sizeof result);
    status = status ? status
                    : CALL(cuLaunchKernel, (void *, int, int, int, int, int, int, int, void *, void **, void **),
                           kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&cell}, NULL);
    status = status ? status : CALL(cuMemcpyDtoH_v2, (void *, void *, size_t), &result, cell, sizeof result);
    printf("status=%d\nresult=%d\n", status, result);
    return result != ANSWER;
}

static int run_opencl_kernel(cl_device_id device) {
    const char *source = "kernel void answer(global int *to) { *to = 42; }";
    cl_int status = CL_SUCCESS;
    cl_int result = 0;
    cl_context context = OPENCL(clCreateContext)(NULL, 1, &device, NULL, NULL, &status);
    cl_command_queue queue = status ? NULL : OPENCL(clCreateCommandQueue)(context, device, 0, &status);
    cl_mem cell = status ? NULL : OPENCL(clCreateBuffer)(context, CL_MEM_WRITE_ONLY, sizeof result, NULL, &status);
    cl_program program = status ? NULL : OPENCL(clCreateProgramWithSource)(context, 1, &source, NULL, &status);
    status = status ? status : OPENCL(clBuildProgram)(program, 1, &device, "", NULL, NULL);
    if (status && program) {
        static char log[1 << 16];
        OPENCL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
        puts(log);
    }
    cl_kernel kernel = status ? NULL : OPENCL(clCreateKernel)(program, "answer", &status);
    status = status ? status : OPENCL(clSetKernelArg)(kernel, 0, sizeof(cl_mem), &cell);
    status = status ? status : OPENCL(clEnqueueTask)(queue, kernel, 0, NULL, NULL);
    status = status ? status : OPENCL(clEnqueueReadBuffer)(queue, cell, 1, 0, sizeof result, &result, 0, NULL, NULL);
    printf("status=%d\nresult=%d\n", status, result);
    return result != ANSWER;
}

// With `runs`, the first device of every platform builds and runs a kernel.
static int visit_platforms(int runs) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    int failed = 0;
    printf("listed=%d\n", OPENCL(clGetPlatformIDs)(MAX_PLATFORMS, platforms, &count));
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        char name[256] = "";
        char device_name[256] = "";
        cl_device_id device = NULL;
        OPENCL(clGetPlatformInfo)(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (OPENCL(clGetDeviceIDs)(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
            printf("empty=%s\n", name);
            continue;
        }
        OPENCL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL);
        printf("platform=%s: %s\n", name, device_name);
        failed |= runs && run_opencl_kernel(device);
    }
    return failed || (runs && count == 0);
}

static void try_perf_event(void) {
#ifndef _WIN32
    struct perf_event_attr event = {
        .size = sizeof event, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK, .exclude_kernel = 1};
    printf("errno=%d\n", syscall(SYS_perf_event_open, &event, 0, -1, -1, 0UL) < 0 ? errno : 0);
#endif
}

int main(int count, char **arguments) {
    const char *what = count > 1 ? arguments[1] : "";
    setvbuf(stdout, NULL, _IONBF, 0);
    if (strcmp(what, "perf") == 0) {
        try_perf_event();
    } else if (strncmp(what, "opencl", strlen("opencl")) == 0) {
        return !load(OPENCL_LOADER) || visit_platforms(strcmp(what, "opencl-kernel") == 0);
    } else if (strcmp(what, "cuda-kernel") == 0) {
        return !load(CUDA_DRIVER) || run_cuda_kernel();
    } else if (strcmp(what, "driver") == 0 && load(CUDA_DRIVER)) {
        describe_driver();
    } else if (strcmp(what, "library") == 0 && count > 2 && load(arguments[2])) {
        describe_library(arguments[2]);
    } else {
        return 1;
    }
    return 0;
}
