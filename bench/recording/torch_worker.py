"""PyTorch work, in about 6 GB of the GPU. PROFILER=torch or proton turns that profiler on for the whole process."""

import ctypes
import json
import os
from typing import Any, Callable

import torch
import torchvision
from transformers import GPT2Config, GPT2LMHeadModel
from worker import serve


def add(count: int) -> None:
    for _ in range(count):
        value.add_(1)
    torch.cuda.synchronize()


def allocate(count: int) -> None:
    for _ in range(count):
        value.add(1)
    torch.cuda.synchronize()


def training(model: torch.nn.Module, shape: "tuple[int, ...]", steps: int) -> Callable[[], None]:
    inputs = torch.zeros(shape, device="cuda")
    optimizer = torch.optim.SGD(model.parameters(), lr=0.0)

    def train() -> None:
        for _ in range(steps):
            optimizer.zero_grad()
            model(inputs).square().mean().backward()
            optimizer.step()
        torch.cuda.synchronize()

    return train


@torch.no_grad()
def decode(tokens: int) -> None:
    token, cache = torch.zeros(1, 1, dtype=torch.long, device="cuda"), None
    for _ in range(tokens):
        output = gpt(input_ids=token, past_key_values=cache, use_cache=True)
        token, cache = output.logits[:, -1:].argmax(-1), output.past_key_values
    torch.cuda.synchronize()


def count_in(node: Any) -> int:
    return int(node["metrics"].get("count", 0)) + sum(map(count_in, node["children"]))


profiler = os.environ.get("PROFILER")
if profiler == "torch":
    kineto = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA])
    kineto.start()
elif profiler == "proton":
    import triton.profiler as proton

    proton.start("proton", context="shadow")

with torch.device("cuda"):
    value = torch.zeros(16)
    resnet = torchvision.models.resnet50()
    gpt = GPT2LMHeadModel(GPT2Config()).eval()
    encoder = torch.nn.Sequential(
        *(torch.nn.TransformerEncoderLayer(2048, 16, 8192, batch_first=True) for _ in range(4))
    )
serve(
    {
        "5,000 adds": lambda: add(5000),
        "5,000 adds that allocate": lambda: allocate(5000),
        "ResNet-50, batch 8": training(resnet, (8, 3, 224, 224), 3),
        "decoding": lambda: decode(10),
        "500 adds": lambda: add(500),
        "500 adds that allocate": lambda: allocate(500),
        "one ResNet-50 step": training(resnet, (8, 3, 224, 224), 1),
        "two tokens": lambda: decode(2),
        "without operators": lambda: ctypes.CDLL(None).warpline_operators_switch(False),
        "with operators": lambda: ctypes.CDLL(None).warpline_operators_switch(True),
        "without tensors": lambda: ctypes.CDLL(None).warpline_tensors_switch(False),
        "with tensors": lambda: ctypes.CDLL(None).warpline_tensors_switch(True),
        "GPU-bound": training(encoder, (8, 512, 2048), 1),
    }
)

if profiler == "torch":
    kineto.stop()
    events = kineto.profiler.kineto_results.events()
    names = [event.name() for event in events if event.device_type() == torch.autograd.DeviceType.CUDA]
    print("kernels", sum(not name.startswith(("Memcpy", "Memset")) for name in names))
elif profiler == "proton":
    proton.finalize()
    with open("proton.hatchet") as result:
        print("kernels", count_in(json.load(result)[0]))
