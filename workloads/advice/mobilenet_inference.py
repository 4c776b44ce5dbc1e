"""Classifies images one at a time with MobileNetV3. The rules and their constants were not tuned on this."""

import torch
import torchvision
import versions

torch.set_grad_enabled(False)
model = torchvision.models.mobilenet_v3_large().cuda().eval()
images = torch.randn(200, 1, 3, 224, 224, device="cuda")


def slow() -> None:
    for image in images:
        scores = model(image)  # advice: launch-bound
        scores.argmax().item()


def fixed() -> None:
    slot = images[0].clone()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        scores = model(slot)
    for image in images:
        slot.copy_(image)
        graph.replay()
        scores.argmax().item()


model(images[0]).argmax().item()
versions.run(slow, fixed)
