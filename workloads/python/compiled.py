"""Spends its first step in torch.compile and in cuDNN's search for an algorithm."""

import torch

torch.backends.cudnn.benchmark = True
convolution = torch.nn.Conv2d(64, 64, 3).cuda()
activate = torch.compile(lambda x: torch.sin(x) * torch.sigmoid(x))
images = torch.randn(32, 64, 112, 112, device="cuda")
for _ in range(200):
    features = convolution(images)
    activate(features.detach())
torch.cuda.synchronize()
