"""All that makes stacks hard to take, at once. It prints the same every time, and ends while its threads still run."""

import _ctypes
import ctypes
import itertools
import multiprocessing
import os
import sys
import threading
from typing import Iterator

spin = ctypes.CDLL("./libspin.so")
one_launch = threading.Lock()


def launch() -> int:
    with one_launch:
        spin.spin_launch(1)
    return 1


def descend(depth: int) -> int:
    return launch() if depth == 0 else descend(depth - 1) + 1


def launches(depth: int) -> Iterator[int]:
    if depth:
        yield from launches(depth - 1)
    yield launch()


def churn_code(number: int) -> int:
    return sum(eval(f"lambda: {number} + {i}")() for i in range(200))


def churn_libraries() -> int:
    for _ in range(30):
        library = ctypes.CDLL("libluajit-5.1.so.2")
        _ctypes.dlclose(library._handle)
    return 30


def work(number: int, results: "list[int]") -> None:
    results[number] = descend(100 * number) + sum(launches(10)) + churn_code(number) + churn_libraries()


def run_forever() -> None:
    for number in itertools.count():
        churn_code(number)


def main() -> None:
    sys.setrecursionlimit(5000)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(pool.map(churn_code, range(8)))
    spin.spin_open()
    results = [0] * 12
    threads = [threading.Thread(target=work, args=(number, results)) for number in range(12)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    spin.spin_wait()
    threading.Thread(target=run_forever, daemon=True).start()
    for status in range(4):
        child = os.fork()
        if child == 0:
            os._exit(status + churn_code(0) % 2)
        print(os.WEXITSTATUS(os.waitpid(child, 0)[1]))
    print(results, flush=True)
    threading.Thread(target=run_forever, daemon=True).start()


main()
