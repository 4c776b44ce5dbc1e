"""A worker's side of turns.py."""

import os
from time import perf_counter
from typing import Callable, Mapping


def serve(works: Mapping[str, Callable[[], object]]) -> None:
    # Workers that take turns can share cores, which evens out the cores' speeds. Earlier threads stay free.
    if "WORKER_CORES" in os.environ:
        os.sched_setaffinity(0, map(int, os.environ["WORKER_CORES"].split()))
    with open("requests") as requests, open("replies", "w") as replies:
        for name in map(str.strip, requests):
            if name == "end":
                return
            start = perf_counter()
            if name != "ready":
                works[name]()
            replies.write(f"{perf_counter() - start}\n")
            replies.flush()
