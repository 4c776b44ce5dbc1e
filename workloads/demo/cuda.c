#include "device.h"

#include <stdint.h>

// Both kernels take (from, to, last cell).
#define KERNEL(name, body)                                                                                             \
    ".entry " name "(.param .u64 from, .param .u64 to, .param .u32 last) {"                                            \
    ".reg .u32 i, n, j, k; .reg .u64 a, b, p; .reg .f32 x, y;"                                                         \
    "ld.param.u64 a, [from]; ld.param.u64 b, [to]; ld.param.u32 n, [last];"                                            \
    "mov.u32 i, %ctaid.x; mov.u32 j, %ntid.x; mov.u32 k, %tid.x; mad.lo.u32 i, i, j, k;"                               \
    "mad.wide.u32 p, i, 4, a; ld.f32 x, [p];" body "mad.wide.u32 p, i, 4, b; st.f32 [p], x; ret; }\n"
#define ADD_NEIGHBOUR "mad.wide.u32 p, j, 4, a; ld.f32 y, [p]; add.f32 x, x, y;"

static const char PTX[] = ".version 6.0\n.target sm_50\n.address_size 64\n" //
    KERNEL("diffuse", "add.f32 x, x, x; max.u32 j, i, 1; sub.u32 j, j, 1;" ADD_NEIGHBOUR
                      "add.u32 j, i, 1; min.u32 j, j, n;" ADD_NEIGHBOUR "mul.f32 x, x, 0.25;")
        KERNEL("cool", "mul.f32 x, x, 0.99;");

static void *driver;
static void *kernels[2];
static uint64_t rods[2];
static unsigned cell_count;

#define CUDA(function, parameters) ((int(*) parameters)dlsym(driver, #function))

static void launch(void *kernel) {
    unsigned last = cell_count - 1;
    void *arguments[] = {&rods[0], &rods[1], &last};
    CUDA(cuLaunchKernel, (void *, unsigned, int, int, int, int, int, int, void *, void **, void **))
    (kernel, cell_count / 256, 1, 1, 256, 1, 1, 0, NULL, arguments, NULL);
    uint64_t written = rods[1];
    rods[1] = rods[0];
    rods[0] = written;
}

static void diffuse(void) { launch(kernels[0]); }

static void cool(void) { launch(kernels[1]); }

static void upload(const float *rod) {
    CUDA(cuMemcpyHtoD_v2, (uint64_t, const void *, size_t))(rods[0], rod, cell_count * sizeof *rod);
}

static void download(float *rod) {
    CUDA(cuMemcpyDtoH_v2, (void *, uint64_t, size_t))(rod, rods[0], cell_count * sizeof *rod);
}

const struct device *cuda_device(size_t cells) {
    static const struct device CUDA_DEVICE = {upload, diffuse, cool, download};
    void *context = NULL;
    void *module = NULL;
    driver = open_quietly(CUDA_DRIVER);
    if (!driver || CUDA(cuInit, (unsigned))(0) || CUDA(cuDevicePrimaryCtxRetain, (void **, int))(&context, 0) ||
        CUDA(cuCtxSetCurrent, (void *))(context) || CUDA(cuModuleLoadData, (void **, const void *))(&module, PTX)) {
        return NULL;
    }
    cell_count = (unsigned)cells;
    for (int i = 0; i < 2; i++) {
        CUDA(cuModuleGetFunction, (void **, void *, const char *))(&kernels[i], module, i ? "cool" : "diffuse");
        CUDA(cuMemAlloc_v2, (uint64_t *, size_t))(&rods[i], cells * sizeof(float));
    }
    return &CUDA_DEVICE;
}
