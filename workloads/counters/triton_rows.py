"""A Triton softmax over the rows of a transposed matrix, in two sizes. With `fixed`, the rows are contiguous."""

import sys
import time

import torch
import triton
import triton.language as tl


@triton.jit
def softmax_rows(source, target, row_stride, column_stride, width: tl.constexpr):
    row = tl.program_id(0)
    columns = tl.arange(0, width)
    values = tl.load(source + row * row_stride + columns * column_stride)  # fault: uncoalesced
    powers = tl.exp(values - tl.max(values, axis=0))
    tl.store(target + row * width + columns, powers / tl.sum(powers, axis=0))


WIDTH = 2048
matrices = [torch.randn(WIDTH, rows, device="cuda").t() for rows in (32768, 8192)]
if "fixed" in sys.argv:
    matrices = [matrix.contiguous() for matrix in matrices]
result = torch.empty(32768, WIDTH, device="cuda")
for step in range(101):
    if step == 1:
        torch.cuda.synchronize()
        start = time.perf_counter()
    for matrix in matrices:
        softmax_rows[(len(matrix),)](matrix, result, *matrix.stride(), WIDTH)
torch.cuda.synchronize()
print(f"{time.perf_counter() - start:.6f}")
