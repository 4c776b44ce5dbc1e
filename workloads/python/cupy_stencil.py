"""Smooths a grid with CuPy."""

import cupy

grid = cupy.random.rand(4096, 4096, dtype=cupy.float32)
for _ in range(200):
    grid[1:-1] = (grid[:-2] + grid[2:]) / 2
print(f"mean {float(grid.mean()):.1f}")
