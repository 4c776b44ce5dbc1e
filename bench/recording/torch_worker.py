"""PyTorch work. PROFILER=torch or proton turns that profiler on for the whole process.

Launch-bound work takes about 2 GB of the GPU, and the rest 4 GB more. With no GPU, it runs on the CPU at a small size.
"""

import ctypes
import json
import os
from functools import lru_cache
from typing import Any, Callable

import torch
import torchvision
from transformers import GPT2Config, GPT2LMHeadModel
from worker import serve

HAS_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if HAS_GPU else "cpu")
synchronize = torch.cuda.synchronize if HAS_GPU else torch.cpu.synchronize


def add(count: int) -> None:
    for _ in range(count):
        value.add_(1)
    synchronize()


def allocate(count: int) -> None:
    for _ in range(count):
        value.add(1)
    synchronize()


def training(make_model: Callable[[], torch.nn.Module], shape: "tuple[int, ...]") -> Callable[[], None]:
    @lru_cache
    def prepare() -> "tuple[torch.nn.Module, torch.optim.Optimizer, torch.Tensor]":
        with DEVICE:
            model = make_model()
            return model, torch.optim.SGD(model.parameters(), lr=0.0), torch.zeros(shape)

    def step() -> None:
        model, optimizer, inputs = prepare()
        optimizer.zero_grad()
        model(inputs).square().mean().backward()
        optimizer.step()
        synchronize()

    return step


def encoder() -> torch.nn.Module:
    width = 2048 if HAS_GPU else 16
    layers = (torch.nn.TransformerEncoderLayer(width, 16, 4 * width, batch_first=True) for _ in range(4))
    return torch.nn.Sequential(*layers)


@torch.no_grad()
def decode(tokens: int) -> None:
    token, cache = torch.zeros(1, 1, dtype=torch.long, device=DEVICE), None
    for _ in range(tokens):
        output = gpt(input_ids=token, past_key_values=cache, use_cache=True)
        token, cache = output.logits[:, -1:].argmax(-1), output.past_key_values
    synchronize()


def switch_floor(on: bool) -> None:
    ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).switch_window(on)


def count_in(node: Any) -> int:
    return int(node["metrics"].get("count", 0)) + sum(map(count_in, node["children"]))


profiler = os.environ.get("PROFILER")
if profiler == "torch":
    kineto = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA])
    kineto.start()
elif profiler == "proton":
    import triton.profiler as proton

    proton.start("proton", context="shadow")

with DEVICE:
    value = torch.zeros(16)
    gpt = GPT2LMHeadModel(GPT2Config() if HAS_GPU else GPT2Config(n_embd=12)).eval()
serve(
    {
        "500 adds": lambda: add(500),
        "500 adds that allocate": lambda: allocate(500),
        "one ResNet-50 step": training(torchvision.models.resnet50, (8, 3, 224, 224) if HAS_GPU else (2, 3, 8, 8)),
        "two tokens": lambda: decode(2),
        "GPU-bound": training(encoder, (8, 512, 2048) if HAS_GPU else (1, 8, 16)),
        "open a window": lambda: switch_floor(True),
        "close the window": lambda: switch_floor(False),
        "without operators": lambda: ctypes.CDLL(None).warpline_operators_switch(False),
        "with operators": lambda: ctypes.CDLL(None).warpline_operators_switch(True),
        "without tensors": lambda: ctypes.CDLL(None).warpline_tensors_switch(False),
        "with tensors": lambda: ctypes.CDLL(None).warpline_tensors_switch(True),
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
