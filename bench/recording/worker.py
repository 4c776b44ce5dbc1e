"""A worker's side of turns.py.

`profile NAME` samples that work, and `write profile` puts the result in a file. `anywhere NAME` may use every core.
"""

import faulthandler
import json
import os
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import Callable, Iterable, Mapping

import native_stacks

ALL_CORES = os.sched_getaffinity(0)
# Workers that take turns can share cores, which evens out the cores' speeds.
SHARED_CORES = set(map(int, os.environ.get("WORKER_CORES", "").split())) or ALL_CORES

faulthandler.enable()


def launching_threads() -> "list[int]":
    """This one, and those of PyTorch's backward pass."""
    threads = [os.getpid()]
    for task in Path("/proc/self/task").iterdir():
        with suppress(OSError):  # it has just ended
            threads += [int(task.name)] if "autograd" in (task / "comm").read_text() else []
    return threads


def run_on(cores: Iterable[int]) -> None:
    for thread in launching_threads():
        os.sched_setaffinity(thread, cores)


def serve(works: Mapping[str, Callable[[], object]]) -> None:
    run_on(SHARED_CORES)
    with open("requests") as requests, open("replies", "w") as replies:
        for name in map(str.strip, requests):
            manner, _, rest = name.partition(" ")
            start = perf_counter()
            if name == "end":
                return
            if name == "write profile":
                Path("profile.json").write_text(json.dumps(native_stacks.take_profile()))
            elif manner == "profile":
                native_stacks.sample(launching_threads(), works[rest])
            elif manner == "anywhere":
                run_on(ALL_CORES)
                works[rest]()
                run_on(SHARED_CORES)
            elif name != "ready":
                works[name]()
            replies.write(f"{perf_counter() - start}\n")
            replies.flush()
