// A stand-in for CUPTI, for machines with no GPU. As the real one does, it keeps a buffer until all its work has ended.
// CUPTI_DOUBLE_VERSION and CUPTI_DOUBLE_REFUSAL set what it answers.
// CUPTI_DOUBLE_WILD_SYMBOLS has it give callbacks a pointer that leads nowhere, as CUPTI does at times.
#pragma once

#include <stdbool.h>

// A call of cudaLaunchKernel, and of cuLaunchKernel inside it. A kernel that hangs never ends.
void double_launch(const char *kernel, bool hangs);
// A call of cudaGraphLaunch, always of the same graph of one kernel.
void double_replay(const char *kernel);
// cudaProfilerStart or cudaProfilerStop.
void double_profiler(bool on);
void double_synchronize(void);
// Whether a launch now would get the driver's callback or a record.
bool double_traces_launches(void);
// Whether it would get the runtime's. Switching one of those off aborts the program, as it may crash the real one.
bool double_hears_runtime_launches(void);
// Whether its client has promised that. A buffer that breaks the promise aborts the program.
bool double_gets_zeroed_buffers(void);
