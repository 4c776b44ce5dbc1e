// Finishes 1,000 kernels, then ends in the way that its argument names, with no flush.
#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cuda_profiler_api.h>
#include <string>
#include <unistd.h>

__global__ void tick() {}

// Bounded by a clock: about 20 s.
__global__ void stuck() {
    for (long long start = clock64(); clock64() - start < 35000000000LL;) {
    }
}

__global__ void check_positive(int value) { assert(value > 0); }

static void ticks(int count) {
    for (int i = 0; i < count; i++) {
        tick<<<1, 1>>>();
    }
    cudaDeviceSynchronize();
}

int main(int count, char **arguments) {
    std::string how = count > 1 ? arguments[1] : "return";
    ticks(1000);
    if (how == "_exit") {
        _exit(3);
    } else if (how == "kill" || how == "abort" || how == "segv") {
        usleep(250000);
        raise(how == "kill" ? SIGKILL : how == "abort" ? SIGABRT : SIGSEGV);
    } else if (how == "kill-at-once") {
        raise(SIGKILL);
    } else if (how == "abort-at-once") {
        abort();
    } else if (how == "hang") {
        stuck<<<1, 1>>>();
        tick<<<1, 1>>>();
        signal(SIGINT, SIG_DFL);
        signal(SIGALRM, [](int) { raise(SIGINT); });
        alarm(1);
        cudaDeviceSynchronize();
    } else if (how == "assert") {
        check_positive<<<1, 1>>>(0);
        ticks(3);
    } else if (how == "refused") {
        check_positive<<<1, 2048>>>(1);
        tick<<<1, 2048>>>();
        ticks(3);
    } else if (how == "window") {
        cudaProfilerStart();
        ticks(7);
        cudaProfilerStop();
        ticks(50);
    }
    return 0;
}
