// Launches empty kernels: in turns, with `graph` in turns through a graph, or with `replay COUNT` that many through it.
#include "worker.h"

#include <cstdlib>
#include <thread>
#include <vector>

constexpr int LAUNCHES = 4000, MAX_THREADS = 8, GRAPH_KERNELS = 1000;

static cudaStream_t streams[MAX_THREADS];
static cudaGraphExec_t runnable;

__global__ void nothing() {}

static void launch(cudaStream_t stream, int count, bool waits) {
    for (int i = 0; i < count; i++) {
        nothing<<<1, 1, 0, stream>>>();
        if (waits) {
            cudaStreamSynchronize(stream);
        }
    }
}

static void launch_on_threads(const char *name) {
    int count = atoi(name);
    std::vector<std::thread> threads;
    for (int i = 0; i < count; i++) {
        threads.emplace_back(launch, streams[i], LAUNCHES / count, strstr(name, "waiting") != nullptr);
    }
    for (std::thread &thread : threads) {
        thread.join();
    }
    cudaDeviceSynchronize();
}

// The process's own memory, and what it maps from files, which includes the capture.
static void print_resident_megabytes() {
    long all = 0;
    long mapped = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (fscanf(file, "%*d %ld %ld", &all, &mapped) == 2) {
        printf(" %ld+%ld", (all - mapped) * 4096 / 1000000, mapped * 4096 / 1000000);
    }
    fclose(file);
}

static void make_graph() {
    cudaGraph_t graph;
    cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
    launch(streams[0], GRAPH_KERNELS, false);
    cudaStreamEndCapture(streams[0], &graph);
    cudaGraphInstantiate(&runnable, graph, 0);
}

// The name starts with the number of replays.
static void replay_in_turn(const char *name) {
    for (int left = atoi(name); left > 0; left--) {
        cudaGraphLaunch(runnable, streams[0]);
        cudaStreamSynchronize(streams[0]);
    }
}

static void replay(int kernels) {
    make_graph();
    printf("own+mapped MB after each tenth:");
    for (int tenth = 0; tenth < 10; tenth++) {
        for (int i = 0; i < kernels / GRAPH_KERNELS / 10; i++) {
            cudaGraphLaunch(runnable, streams[0]);
        }
        cudaStreamSynchronize(streams[0]);
        print_resident_megabytes();
    }
    printf("\nended at %f\n", seconds_now());
}

int main(int count, char **arguments) {
    for (cudaStream_t &stream : streams) {
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    }
    if (count > 2 && strcmp(arguments[1], "replay") == 0) {
        replay(atoi(arguments[2]));
    } else if (count > 1 && strcmp(arguments[1], "graph") == 0) {
        make_graph();
        serve(replay_in_turn);
    } else {
        serve(launch_on_threads);
    }
    return cudaGetLastError();
}
