"""Trains on demand, for bench/layers.py. Each line of input names a job; the answer is one line of JSON.

KIND STEPS   the median nanoseconds of that many steps of `resnet50` or `mlp`
profile N    N steps of ResNet-50 at a large batch; with `torch`, each layer's kernel time by PyTorch's profiler
"""

from __future__ import annotations

import functools
import json
import statistics
import sys
import time
from collections import Counter
from typing import Any, Callable

DEPTH = 20


def torch_trainer(kind: str, batch: int) -> tuple[Any, Callable[[], object]]:
    import torch
    import torchvision

    device = "cuda" if torch.cuda.is_available() else "cpu"
    if kind == "mlp":
        model = torch.nn.Sequential(
            *(each for _ in range(DEPTH) for each in (torch.nn.Linear(64, 64), torch.nn.ReLU()))
        )
        inputs = torch.randn(batch, 64, device=device)
    else:
        model, side = torchvision.models.resnet50(), 224 if device == "cuda" else 32
        inputs = torch.randn(batch, 3, side, side, device=device)
    optimizer = torch.optim.SGD(model.to(device).parameters(), lr=0.001, momentum=0.9)
    labels = torch.zeros(batch, dtype=torch.int64, device=device)

    def step() -> float:
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        optimizer.step()
        return loss.item()

    return model, step


@functools.lru_cache(None)
def trainer(kind: str) -> Callable[[], object]:
    return torch_trainer(kind, 8)[1]


def time_steps(kind: str, steps: int) -> float:
    step, times = trainer(kind), []
    for _ in range(steps):
        start = time.perf_counter_ns()
        step()
        times.append(time.perf_counter_ns() - start)
    return statistics.median(times)


def by_pytorch_profiler(model: Any, step: Callable[[], object], steps: int) -> dict[str, float]:
    """A forward kernel goes to the enclosing module; a backward one to the module that has its sequence number."""
    import torch

    marks: list[Any] = []

    def enter(name: str, *_: object) -> None:
        marks.append(torch.profiler.record_function(name))
        marks[-1].__enter__()

    for name, module in model.named_modules(prefix="ResNet"):
        module.register_forward_pre_hook(functools.partial(enter, name))
        module.register_forward_hook(lambda *_: marks.pop().__exit__(None, None, None))
    with torch.profiler.profile() as profiler:
        for _ in range(steps):
            step()

    def enclosing(event: Any, prefix: str) -> Any:
        while event and not event.name.startswith(prefix):
            event = event.cpu_parent
        return event

    events = sorted(profiler.events(), key=lambda event: event.time_range.start)
    makers = {each.sequence_nr: enclosing(each, "ResNet") for each in events if not enclosing(each, "autograd::engine")}
    times: Counter[str] = Counter()
    for event in events:
        node = enclosing(event, "autograd::engine")
        layer = (
            (makers.get(node.sequence_nr) if node.sequence_nr >= 0 else None) if node else enclosing(event, "ResNet")
        )
        for kernel in event.kernels:
            if not kernel.name.startswith(("Memcpy", "Memset", "ResNet")):
                times[layer.name if layer else "[outside layers]"] += kernel.duration * 1000
    return times


def profile(steps: int, with_pytorch: bool) -> object:
    import torch

    model, step = torch_trainer("resnet50", 64 if torch.cuda.is_available() else 2)
    for _ in range(3):
        step()
    if with_pytorch:
        return by_pytorch_profiler(model, step, steps)
    import warpline

    warpline.start()
    for _ in range(steps):
        step()
    warpline.stop()
    return {}


if __name__ == "__main__":
    for line in sys.stdin:
        job, count, *rest = line.split()
        answer = profile(int(count), rest == ["torch"]) if job == "profile" else time_steps(job, int(count))
        print(json.dumps(answer), flush=True)
