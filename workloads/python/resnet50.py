"""Trains ResNet-50 on random images. Arguments: the batch size and the number of steps."""

import sys

import torch
import torchvision

batch, steps = map(int, sys.argv[1:3] or (64, 100))
model = torchvision.models.resnet50().cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
images, labels = torch.randn(batch, 3, 224, 224), torch.randint(1000, (batch,))
total = 0.0
for _ in range(steps):
    inputs, targets = images.cuda(), labels.cuda()
    optimizer.zero_grad()
    outputs = model(inputs)
    loss = torch.nn.functional.cross_entropy(outputs, targets)
    loss.backward()
    optimizer.step()
    total += loss.item()
print(f"mean loss {total / steps:.1f}")
