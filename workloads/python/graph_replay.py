"""Captures a product and an activation in a CUDA graph, and replays it."""

import torch

weights = torch.randn(2048, 2048, device="cuda")
torch.relu(weights @ weights)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    product = weights @ weights
    result = torch.relu(product)
for _ in range(500):
    graph.replay()
torch.cuda.synchronize()
