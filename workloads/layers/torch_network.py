"""Trains a small network that is awkward in the ways real ones are, on a GPU if there is one.

It prints what a profiler must leave alone: results, a traceback's frames, and what torch.compile did.
"""

import copy
import pickle
import traceback

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

STEPS = 3


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.linear = nn.Linear(32, 32)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + nn.Tanh()(self.linear(x))


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 2, 3, padding=1), nn.Flatten())
        self.blocks = nn.ModuleList([Block(), Block()])
        self.blocks[1].linear.weight = self.blocks[0].linear.weight
        self.act = nn.ReLU()
        self.frozen = nn.Identity()
        self.recomputed = nn.Linear(32, 32)
        self.head = nn.Linear(32, 10)

    def training_step(self, x: torch.Tensor) -> torch.Tensor:
        x = self.act(self.stem(self.frozen(x)))
        for block in self.blocks:
            x = self.act(block(x))
        return self.head(checkpoint(self.recomputed, x, use_reentrant=True))


class Broken(nn.Module):
    """Its middle makes torch.compile break its graph, and call a module for the first time in the gap."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(4, 4), nn.Linear(4, 4)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.first(x)
        torch._dynamo.graph_break()
        for _ in range(2):
            x = self.last(nn.Softplus()(x))
            torch._dynamo.graph_break()
        return x


def train(device: str) -> None:
    net = Net().to(device)
    optimizer = torch.optim.SGD(net.parameters(), lr=0.1)
    images, labels = torch.randn(8, 3, 4, 4, device=device), torch.arange(8, device=device)
    for _ in range(STEPS):
        loss = nn.functional.cross_entropy(net.training_step(images), labels)
        loss.backward()
        optimizer.step()
    print(f"loss {loss.item():.4f}")
    try:
        net.head(images)
    except RuntimeError as error:
        print("frames", [frame.name for frame in traceback.extract_tb(error.__traceback__)])
    print("pickled", len(pickle.dumps(copy.deepcopy(net.act))))


def compile_and_run(device: str) -> None:
    for model, whole in ((Block(), True), (Broken(), False)):
        compiled = torch.compile(nn.Sequential(model).to(device), backend="aot_eager", fullgraph=whole)
        for _ in range(STEPS):
            compiled(torch.ones(2, 32 if whole else 4, device=device)).sum().backward()
    counters = torch._dynamo.utils.counters
    print("compiled", dict(counters["frames"]), dict(counters["stats"]), sum(counters["graph_break"].values()))


if __name__ == "__main__":
    torch.manual_seed(0)
    chosen = "cuda" if torch.cuda.is_available() else "cpu"
    train(chosen)
    compile_and_run(chosen)
