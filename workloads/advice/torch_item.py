"""Reads the loss after every step, so Python prepares the next one while the GPU stands still."""

import torch
import versions

STEPS = 800
weights = torch.randn(2560, 2560, device="cuda")


def step() -> torch.Tensor:
    scale = sum(i * i for i in range(16_000)) % 7
    return (weights @ weights).mean() * scale


def slow() -> float:
    total = 0.0
    for _ in range(STEPS):
        loss = step()
        total += loss.item()  # advice: wait-in-loop
    return total


def fixed() -> float:
    total = torch.zeros((), device="cuda")
    for _ in range(STEPS):
        total += step()
    return total.item()


(step() + torch.zeros((), device="cuda")).item()
versions.run(slow, fixed)
