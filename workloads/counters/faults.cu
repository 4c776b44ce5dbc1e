// Kernels with one fault each, and their fixed twins. Build with -lineinfo. Takes `slow` or `fixed`, and then the
// faults to run (default: all), and prints the seconds that each loop took. A comment "fault: KIND" marks the line
// that Warpline should name.
#include "../advice/case.h"

enum { SIDE = 8192, COUNT = SIDE * SIDE, THREADS = 256, STEPS = 100, TILE = 32, TAPS = 48 };

// Scales a matrix, with neighbouring threads in neighbouring rows or columns.
template <bool FIXED> __global__ void scale_matrix(const float *in, float *out) {
    int fast = blockIdx.x % 8 * THREADS + threadIdx.x, slow = blockIdx.x / 8;
    float values[4];
    for (int part = 0; part < 4; part++) {
        int along = fast + part * (SIDE / 4);
        values[part] = in[FIXED ? slow * SIDE + along : along * SIDE + slow]; // fault: uncoalesced
    }
    for (int part = 0; part < 4; part++) out[slow * SIDE + fast + part * (SIDE / 4)] = 2 * values[part];
}

// Transposes through shared memory. A column of padding spreads a tile's column over the banks.
template <bool FIXED> __global__ void transpose(const float *in, float *out) {
    __shared__ float tile[TILE][TILE + FIXED];
    int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
    for (int i = 0; i < TILE; i += 8) {
        tile[threadIdx.y + i][threadIdx.x] = in[(y + threadIdx.y + i) * SIDE + x + threadIdx.x];
    }
    __syncthreads();
    for (int i = 0; i < TILE; i += 8) {
        float value = tile[threadIdx.x][threadIdx.y + i]; // fault: bank-conflicts
        out[(x + threadIdx.y + i) * SIDE + y + threadIdx.x] = value;
    }
}

// Half of the threads follow each of two rules: every other thread, or every other warp.
template <bool FIXED> __global__ void two_rules(const float *in, float *out, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float a = in[i], b = a + 1;
    if ((FIXED ? i / 32 : i) % 2 == 0) { // fault: divergence
        for (int round = 0; round < rounds; round++) a = a * b + 0.5f, b = b * 0.25f + a;
    } else {
        for (int round = 0; round < rounds; round++) a = a * a - b, b = b * b - 0.125f;
    }
    out[i] = a + b;
}

// Keeps 48 running values. Asking for eight blocks on a multiprocessor leaves 32 registers for them.
template <bool FIXED> __global__ __launch_bounds__(THREADS, FIXED ? 2 : 8) void filter_bank(float *out, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float taps[TAPS], sum = 0;
#pragma unroll
    for (int tap = 0; tap < TAPS; tap++) taps[tap] = 1e-6f * (i + tap);
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int tap = 0; tap < TAPS; tap++) taps[tap] = taps[tap] * 0.5f + taps[(tap + 7) % TAPS]; // fault: spills
    }
#pragma unroll
    for (int tap = 0; tap < TAPS; tap++) sum += taps[tap];
    out[i] = sum;
}

// The slow launch reserves shared memory that it never uses, so few blocks fit on a multiprocessor.
template <bool FIXED> __global__ void add_one(const float4 *in, float4 *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 value = in[i];
    out[i] = make_float4(value.x + 1, value.y + 1, value.z + 1, value.w + 1);
}

// Sums a series with a warp for each scheduler, in one running sum or in eight.
template <bool FIXED> __global__ void sum_series(float *out, float ratio, int terms) {
    constexpr int SUMS = FIXED ? 8 : 1;
    float sums[SUMS], total = 0;
    for (int k = 0; k < SUMS; k++) sums[k] = threadIdx.x + k;
    for (int term = 0; term < terms; term += 128) {
#pragma unroll
        for (int k = 0; k < 128; k++) sums[k % SUMS] = sums[k % SUMS] * ratio + 1; // fault: dependent-chain
    }
    for (int k = 0; k < SUMS; k++) total += sums[k];
    out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

// The slow launch has a few more blocks than fit on the GPU at once. The fixed one has the same threads in small
// blocks.
template <bool FIXED> __global__ void relax(float *out, float ratio, int rounds) {
    float a = threadIdx.x, b = a + 1;
#pragma unroll 16
    for (int round = 0; round < rounds; round++) a = a * ratio + 1, b = b * ratio + 1;
    out[blockIdx.x * blockDim.x + threadIdx.x] = a + b;
}

static float *in, *out;
static int multiprocessors;

template <bool FIXED> static void launch(int fault) {
    switch (fault) {
    case 0: scale_matrix<FIXED><<<SIDE * 8, THREADS>>>(in, out); break;
    case 1: transpose<FIXED><<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, 8)>>>(in, out); break;
    case 2: two_rules<FIXED><<<16384, THREADS>>>(in, out, 1000); break;
    case 3: filter_bank<FIXED><<<8192, THREADS>>>(out, 64); break;
    case 4: add_one<FIXED><<<COUNT / 4 / 64, 64, FIXED ? 0 : 48 << 10>>>((float4 *)in, (float4 *)out); break;
    case 5: sum_series<FIXED><<<multiprocessors, 128>>>(out, 0.5f, 1 << 18); break;
    default: relax<FIXED><<<(2 * multiprocessors + 8) * (FIXED ? 8 : 1), FIXED ? 128 : 1024>>>(out, 0.5f, 20000);
    }
}

int main(int count, char **words) {
    const char *faults[] = {"uncoalesced",   "bank-conflicts",  "divergence",  "spills",
                            "low-occupancy", "dependent-chain", "partial-wave"};
    if (count < 2 || cudaMalloc(&in, COUNT * sizeof(float)) || cudaMalloc(&out, COUNT * sizeof(float))) {
        fprintf(stderr, "This needs a CUDA device, and the word slow or fixed.\n");
        return 1;
    }
    cudaMemset(in, 0, COUNT * sizeof(float));
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    void (*step)(int) = strcmp(words[1], "fixed") == 0 ? launch<true> : launch<false>;
    for (int fault = 0; fault < 7; fault++) {
        bool is_wanted = count == 2;
        for (int i = 2; i < count; i++) is_wanted |= strcmp(words[i], faults[fault]) == 0;
        if (!is_wanted) continue;
        step(fault);
        cudaDeviceSynchronize();
        double start = now();
        for (int i = 0; i < STEPS; i++) step(fault);
        cudaDeviceSynchronize();
        printf("%s %s %.6f\n", faults[fault], words[1], now() - start);
    }
    return cudaGetLastError() != cudaSuccess;
}
