"""A worker's side of turns.py."""

from time import perf_counter
from typing import Callable, Mapping


def serve(works: Mapping[str, Callable[[], object]]) -> None:
    with open("requests") as requests, open("replies", "w") as replies:
        for name in map(str.strip, requests):
            if name == "end":
                return
            start = perf_counter()
            if name != "ready":
                works[name]()
            replies.write(f"{perf_counter() - start}\n")
            replies.flush()
