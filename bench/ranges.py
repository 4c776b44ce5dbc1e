"""What warpline.range costs, as a multiple of a context manager that does nothing.

With nothing recording: target/warpline/bin/warpline run python3 bench/ranges.py
While recording:        target/warpline/bin/warpline -q python3 bench/ranges.py
"""

import contextlib
import time
import timeit

import warpline

CALLS = 20_000


def named() -> None:
    with warpline.range("step"):
        pass


def empty() -> None:
    with contextlib.nullcontext("step"):
        pass


rounds = [[timeit.timeit(each, timer=time.thread_time, number=CALLS) for each in (named, empty)] for _ in range(15)]
ours, theirs = (min(column) / CALLS * 1e9 for column in zip(*rounds))
print(f"warpline.range {ours:.0f} ns, nullcontext {theirs:.0f} ns of CPU time: {ours / theirs:.2f}x")
