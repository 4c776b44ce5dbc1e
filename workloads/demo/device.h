// The demo opens CUDA or OpenCL at run time, so that one build runs wherever either is.
#pragma once

#include "../../probe/libraries.h"

#include <stddef.h>

struct device {
    void (*upload)(const float *rod);
    void (*diffuse)(void);
    void (*cool)(void);
    void (*download)(float *rod);
};

// NULL where there is none.
const struct device *cuda_device(size_t cells);
const struct device *opencl_device(size_t cells);
