"""Two forward lines with their backward pass, then the same product replayed from a graph."""

import torch

weights = torch.ones(256, 256, device="cuda", requires_grad=True)
for _ in range(3):
    product = weights @ weights  # PRODUCT
    loss = product.sin().sum()  # LOSS
    loss.backward()  # BACKWARD
graph = torch.cuda.CUDAGraph()
with torch.no_grad(), torch.cuda.graph(graph):
    torch.cos(weights)  # CAPTURED
for _ in range(5):
    graph.replay()  # REPLAY
torch.cuda.synchronize()
