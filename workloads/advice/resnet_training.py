"""Trains torchvision's ResNet-50 in the textbook way. The rules and their constants were not tuned on this."""

import torch
import torchvision
import versions

model = torchvision.models.resnet50().cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
images, labels = torch.randn(64, 3, 224, 224), torch.randint(1000, (64,))
pinned_images, pinned_labels = images.pin_memory(), labels.pin_memory()


def learn(inputs: torch.Tensor, targets: torch.Tensor) -> float:
    optimizer.zero_grad()
    loss = torch.nn.functional.cross_entropy(model(inputs), targets)
    loss.backward()
    optimizer.step()
    return loss.item()


def slow() -> None:
    for _ in range(40):
        learn(images.cuda(), labels.cuda())  # advice: pageable


def fixed() -> None:
    for _ in range(40):
        learn(pinned_images.cuda(non_blocking=True), pinned_labels.cuda(non_blocking=True))


for _ in range(2):
    learn(torch.zeros(64, 3, 224, 224, device="cuda"), labels.cuda())
versions.run(slow, fixed)
