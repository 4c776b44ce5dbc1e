"""Diffuses heat through a plate with one hot edge."""

import numpy as np
import stopwatch
from numba import cuda, float32

# numba-cuda still looks for these names, which NumPy has dropped.
np.row_stack, np.trapz, np.in1d = np.vstack, np.trapezoid, np.isin
clock = stopwatch.start(__file__, cuda.synchronize)
N = 4096


@cuda.jit
def diffuse(old, new, alpha):
    j, i = cuda.grid(2)
    if 0 < i < old.shape[0] - 1 and 0 < j < old.shape[1] - 1:
        around = old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1]
        new[i, j] = old[i, j] + alpha * (around - float32(4) * old[i, j])


plate = np.full((N, N), 20, dtype=np.float32)
plate[0, :] = 100
current, following = plate.copy(), plate.copy()
threads = (32, 8)
blocks = (N // threads[0], N // threads[1])

while clock.running():
    diffuse[blocks, threads](current, following, np.float32(0.2))
    current, following = following, current
    if clock.step % 1000 == 0:
        print(f"probe {current[8, N // 2]:.3f}")
