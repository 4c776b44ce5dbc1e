"""Steps a small recurrent cell, whose kernels take less time than Python needs to launch them."""

import torch
import versions

STEPS = 150
weights = torch.randn(64, 64, device="cuda") / 8
state = torch.randn(16, 64, device="cuda")


def step() -> None:
    hidden = state
    for _ in range(60):
        hidden = torch.tanh(hidden @ weights) * 0.9 + 0.1  # advice: launch-bound
    state.copy_(hidden)


def slow() -> None:
    for _ in range(STEPS):
        step()


def fixed() -> None:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    for _ in range(STEPS):
        graph.replay()


step()
versions.run(slow, fixed)
