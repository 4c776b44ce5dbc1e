"""A dozen steps of a small network, whose trace has layers, operators and tensors and is small enough to keep."""

import torch
from torch import nn

model = nn.Sequential(nn.Conv2d(3, 32, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(32, 10)).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
images, labels = torch.randn(256, 3, 128, 128), torch.zeros(256, dtype=torch.long, device="cuda")
for _ in range(12):
    optimizer.zero_grad()
    loss = nn.functional.cross_entropy(model(images.cuda()), labels)
    loss.backward()
    optimizer.step()
    loss.item()
