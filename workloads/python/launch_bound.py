"""Prints the seconds that 5,000 tiny additions take, for each of 15 rounds."""

from time import perf_counter

import torch

value = torch.zeros(16, device="cuda")
for round_number in range(17):
    start = perf_counter()
    for _ in range(5000):
        value.add_(1)
    torch.cuda.synchronize()
    if round_number >= 2:
        print("round", perf_counter() - start)
