// Uses each part of CUDA that Warpline records, in known amounts.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

constexpr int CELLS = 1 << 22;
constexpr size_t BYTES = CELLS * sizeof(float);

template <typename T> __global__ void scale(T *cells, T factor) {
    cells[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
}

__global__ void reverse_blocks(float *cells) {
    extern __shared__ float block[];
    block[threadIdx.x] = cells[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    cells[blockIdx.x * blockDim.x + threadIdx.x] = block[blockDim.x - 1 - threadIdx.x];
}

__global__ void idle(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}

static void copy_and_launch(float *device) {
    float *pinned = nullptr;
    float *pageable = static_cast<float *>(calloc(CELLS, sizeof(float)));
    cudaMallocHost(&pinned, BYTES);
    cudaMemset(device, 0, BYTES);
    cudaMemcpy(device, pageable, BYTES, cudaMemcpyHostToDevice);
    nvtxRangePushA("launches");
    for (int i = 0; i < 100; i++) {
        scale<float><<<CELLS / 256, 256>>>(device, 1.01F); // SCALE
    }
    nvtxRangePushA("inner");
    reverse_blocks<<<CELLS / 128, 128, 128 * sizeof(float)>>>(device);
    nvtxRangePop();
    nvtxRangePop();
    cudaMemcpy(pinned, device, BYTES, cudaMemcpyDeviceToHost);
    cudaFreeHost(pinned);
    free(pageable);
}

static void use_streams(cudaStream_t first, cudaStream_t second) {
    cudaEvent_t done;
    cudaEventCreate(&done);
    idle<<<1, 1, 0, first>>>(20000000);
    idle<<<1, 1, 0, second>>>(10000000);
    cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done);
    idle<<<1, 1, 0, second>>>(1000000);
    cudaStreamSynchronize(second);
}

static void replay_graph(float *device, cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    scale<float><<<CELLS / 512, 512, 0, stream>>>(device, 0.5F); // CAPTURED
    scale<int><<<CELLS / 512, 512, 0, stream>>>(reinterpret_cast<int *>(device), 1);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&runnable, graph, 0);
    for (int i = 0; i < 10; i++) {
        cudaGraphLaunch(runnable, stream);
    }
    cudaStreamSynchronize(stream);
}

static float migrate() {
    constexpr int FEW = 1 << 16;
    float *managed = nullptr;
    cudaMallocManaged(&managed, FEW * sizeof(float));
    for (int i = 0; i < FEW; i++) {
        managed[i] = 1;
    }
    scale<float><<<FEW / 256, 256>>>(managed, 2.0F);
    cudaDeviceSynchronize();
    float result = managed[0];
    cudaFree(managed);
    return result;
}

int main() {
    float *device = nullptr;
    cudaStream_t streams[2];
    cudaMalloc(&device, BYTES);
    for (cudaStream_t &stream : streams) {
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    }
    copy_and_launch(device);
    use_streams(streams[0], streams[1]);
    replay_graph(device, streams[0]);
    printf("%g\n", migrate());
    return cudaGetLastError();
}
