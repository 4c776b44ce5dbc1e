// An OpenCL driver with no platforms, which is there to be loaded: see layer.c. It is a library of its own because
// the preloaded agent must not export an OpenCL function.
#include "platform/platform.h"

void warpline_patch_opencl_drivers(void);

// Finding no function here, the loader drops this driver.
OS_EXPORT void *clGetExtensionFunctionAddress(const char *name) {
    (void)name;
    warpline_patch_opencl_drivers();
    return NULL;
}
