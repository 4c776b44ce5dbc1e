// A loop of host work, a copy and two kernels, for comparing runs. Arguments scale the work of `relax` and the host's.
#include "opencl_case.h"

enum { STEPS = 80, ROUNDS = 4000, HOST_ROUNDS = 600000 };

static cl_kernel scale_kernel(void) {
    const char *source = "kernel void scale(global float *values, int rounds) {"
                         "  for (int round = 0; round < rounds; round++) values[get_global_id(0)] *= 0.5f;"
                         "}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    return clCreateKernel(program, "scale", NULL);
}

int main(int count, char **words) {
    int rounds = (int)(ROUNDS * (count > 1 ? atof(words[1]) : 1));
    int host_rounds = (int)(HOST_ROUNDS * (count > 2 ? atof(words[2]) : 1));
    open_device();
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    size_t cells = type == CL_DEVICE_TYPE_GPU ? 1 << 23 : 1 << 9;
    cl_command_queue queue = new_queue();
    cl_mem values = new_buffer(cells * sizeof(float));
    cl_kernel relax = relax_kernel();
    cl_kernel scale = scale_kernel();
    float seed = 1;
    for (int step = 0; step < STEPS; step++) {
        for (int round = 0; round < host_rounds; round++) seed = seed * 0.999f + 0.5f; // the host's work
        clEnqueueWriteBuffer(queue, values, CL_TRUE, 0, sizeof seed, &seed, 0, NULL, NULL);
        launch(queue, relax, values, cells, rounds);
        launch(queue, scale, values, cells, 100);
        clFinish(queue);
    }
    return 0;
}
