"""What the PyTorch workloads share: each takes the words `slow` and `fixed`, and prints the seconds of that loop."""

import sys
from time import perf_counter
from typing import Callable

import torch


def run(slow: Callable[[], object], fixed: Callable[[], object]) -> None:
    for word in sys.argv[1:]:
        torch.cuda.synchronize()
        start = perf_counter()
        (fixed if word == "fixed" else slow)()
        torch.cuda.synchronize()
        print(word, perf_counter() - start)
