// A stand-in for nvcuda.dll: a CUDA that has started. Lua can load its other two functions.
#include "inject.h"
#include "test/cupti_double.h"

int cuDeviceGetCount(int *count) {
    *count = 1;
    return 0;
}

int start_cuda(void *state) {
    (void)state;
    inject();
    return 0;
}

int launch(void *state) {
    (void)state;
    double_launch("step", false);
    return 0;
}
