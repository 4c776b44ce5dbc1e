"""A Numba kernel and a CuPy one, both compiled with lines, that each read a matrix down its columns."""

import cupy
import numpy as np
from numba import cuda

# numba-cuda still looks for these names, which NumPy has dropped.
np.row_stack, np.trapz, np.in1d = np.vstack, np.trapezoid, np.isin
SIDE = 4096
SOURCE = """
extern "C" __global__ void halve(const float *in, float *out, int side) {
    int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y;
    float value = in[row * side + column];
    out[column * side + row] = value / 2;
}
"""


@cuda.jit(lineinfo=True)
def double(source, target):
    row, column = cuda.grid(2)
    value = source[row, column]  # fault: uncoalesced
    target[column, row] = value + value


halve = cupy.RawKernel(SOURCE, "halve", options=("-lineinfo",))
first, second = cupy.ones((SIDE, SIDE), cupy.float32), cupy.empty((SIDE, SIDE), cupy.float32)
for _ in range(50):
    double[(SIDE // 256, SIDE), (256, 1)](first, second)
    halve((SIDE // 256, SIDE), (256,), (second, first, np.int32(SIDE)))
print(float(first[0, 0]))
