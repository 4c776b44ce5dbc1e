"""Uploads every batch from ordinary memory."""

import torch
import versions

STEPS = 150
weights = torch.randn(2048, 512, device="cuda")
pageable = torch.randn(4096, 2048)
pinned = pageable.pin_memory()


def slow() -> None:
    for _ in range(STEPS):
        batch = pageable.cuda()  # advice: pageable
        torch.relu(batch @ weights)


def fixed() -> None:
    for _ in range(STEPS):
        batch = pinned.cuda(non_blocking=True)
        torch.relu(batch @ weights)


torch.relu(torch.zeros(4096, 2048, device="cuda") @ weights)
versions.run(slow, fixed)
