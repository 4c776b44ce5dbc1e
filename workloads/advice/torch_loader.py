"""Loads its samples in the training process, one batch at a time."""

import time

import torch
import versions

weights = torch.randn(6144, 6144, device="cuda")


class SlowSamples(torch.utils.data.Dataset):
    def __len__(self) -> int:
        return 480

    def __getitem__(self, index: int) -> torch.Tensor:
        time.sleep(0.003)  # advice: input
        return torch.full((16,), float(index))


def train(workers: int) -> None:
    loader = torch.utils.data.DataLoader(SlowSamples(), batch_size=8, num_workers=workers)
    for batch in loader:  # advice: input
        weights @ weights + float(batch.mean())


weights @ weights + 1
versions.run(lambda: train(0), lambda: train(4))
