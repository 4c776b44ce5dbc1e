"""Runs one worker under each contender, and has them take turns, so that a noisy machine disturbs all alike.

A worker is given a folder. It reads the name of a piece of work from the pipe `requests` there, does it, and writes the
seconds that it took to `replies`. It answers `ready` once it has started, and exits on `end`.
"""

import csv
import math
import os
import re
import select
import shutil
import sqlite3
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Mapping, Sequence

HERE = Path(__file__).resolve().parent
TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
PATIENCE_SECONDS = 90
NSYS = "nsys profile -t cuda,nvtx -s none --cpuctxsw=none --cuda-graph-trace=node -f true".split()  # noqa: SIM905


def build(folder: Path, source: str, *flags: str) -> str:
    built = str(folder / Path(source).stem)
    compiler = ["nvcc", "-arch=native"] if source.endswith(".cu") else ["cc", f"-I{TOOLKIT}/include"]
    subprocess.run([*compiler, "-O2", str(HERE / source), "-o", built, *flags], check=True)
    return built


def build_floor(folder: Path) -> str:
    return build(folder, "cupti_floor.cu", "-shared", "-Xcompiler=-fPIC", "-lcupti", f"-Xlinker=-rpath={TOOLKIT}/lib64")


def rows_of(*arguments: object) -> "list[list[str]]":
    command = ["warpline", *map(str, arguments), "--format", "csv"]
    return list(csv.reader(subprocess.check_output(command, text=True).splitlines()))[1:]


def query(trace: Path, sql: str) -> "list[str]":
    return rows_of("sql", trace, sql)[0]


def paired_ratio(seconds: Sequence[float], others: Sequence[float]) -> "list[float]":
    """The median ratio of turns that were taken side by side, between the ends of its 95% interval."""
    ratios = sorted(one / other for one, other in zip(seconds, others))
    reach = min(round(math.sqrt(len(ratios))), (len(ratios) - 1) // 2)
    return [ratios[len(ratios) // 2 + offset] for offset in (-reach, 0, reach)]


class Contender:
    def __init__(self, name: str, wrapper: Sequence[str] = (), variables: "Mapping[str, str] | None" = None) -> None:
        self.name, self.wrapper, self.variables = name, list(wrapper), dict(variables or {})

    def is_installed(self) -> bool:
        return not self.wrapper or shutil.which(self.wrapper[0]) is not None


BARE = Contender("bare")


def warpline(*flags: str) -> Contender:
    return Contender(" ".join(("warpline", *flags)), ["warpline", "-q", "-o", "trace", *flags])


def baseline() -> Contender:
    return Contender("baseline", [os.environ.get("BASELINE", ""), *warpline().wrapper[1:]])


def nsys() -> Contender:
    return Contender("nsys", [*NSYS, "--export=sqlite", "-o", "trace"])


class Worker:
    def __init__(self, contender: Contender, program: Sequence[str], folder: Path) -> None:
        self.name, self.folder = contender.name, folder
        folder.mkdir()
        for pipe in ("requests", "replies"):
            os.mkfifo(folder / pipe)
        self.requests, self.replies = (os.open(folder / pipe, os.O_RDWR) for pipe in ("requests", "replies"))
        with (folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*contender.wrapper, *program, str(folder)],
                cwd=folder,
                env={**os.environ, **contender.variables},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def send(self, work: str) -> None:
        os.write(self.requests, f"{work}\n".encode())

    def do(self, work: str) -> "float | None":
        """None once the worker has died."""
        self.send(work)
        for _ in range(PATIENCE_SECONDS * 10):
            if select.select([self.replies], [], [], 0.1)[0]:
                return float(os.read(self.replies, 100))
            if self.process.poll() is not None:
                break
        self.process.kill()
        return None

    def kernels(self) -> "int | None":
        if (self.folder / "trace").is_dir():
            return int(query(self.folder / "trace", "SELECT count(end_ns) FROM gpu_ops WHERE kind = 'kernel'")[0])
        if (self.folder / "trace.sqlite").exists():
            with sqlite3.connect(self.folder / "trace.sqlite") as database:
                return int(database.execute("SELECT count(*) FROM CUPTI_ACTIVITY_KIND_KERNEL").fetchone()[0])
        if (self.folder / "clintercept_report.txt").exists():
            return int(re.findall(r"nothing, +(\d+)", (self.folder / "clintercept_report.txt").read_text())[0])
        told = re.search(r"^kernels (\d+)", (self.folder / "log").read_text(errors="replace"), re.MULTILINE)
        return int(told[1]) if told else None


def print_times(work: str, seconds: "Mapping[str, list[float]]") -> None:
    first = next(iter(seconds))
    bare = 1000 * statistics.median(seconds[first])
    print(f"\n{work}: median (quartiles) in ms, times {first}, added ms")
    for name, times in seconds.items():
        low, middle, high = (1000 * each for each in statistics.quantiles(times))
        print(f"  {name:28} {middle:8.2f} ({low:.2f}, {high:.2f})  {middle / bare:.3f}x  {middle - bare:+.2f}")


def compare(
    contenders: Sequence[Contender], program: Sequence[str], rounds: Mapping[str, int], folder: Path, copies: int = 1
) -> None:
    """Several copies of each worker even out the luck of a process's layout in memory."""
    chosen = [contender for contender in contenders if contender.is_installed()] * copies
    workers = [Worker(contender, program, folder / f"worker-{number}") for number, contender in enumerate(chosen)]
    for worker in workers:
        worker.do("ready")
    for work, count in rounds.items():
        seconds: dict[str, list[float]] = defaultdict(list)
        for number in range(count + 1):
            for worker in workers if number % 2 == 0 else reversed(workers):
                taken = worker.do(work)
                if taken is not None and number > 0:
                    seconds[worker.name].append(taken)
        print_times(work, seconds)
    for worker in workers:
        worker.send("end")
    seen: dict[str, set[int | None]] = defaultdict(set)
    for worker in workers:
        if worker.process.wait() != 0:
            print(f"{worker.name} failed: {(worker.folder / 'log').read_text(errors='replace')[-600:]}")
        seen[worker.name].add(worker.kernels())
    counts = {name: sorted(filter(None, each)) for name, each in seen.items() if any(each)}
    if counts:
        agree = len({count for each in counts.values() for count in each}) == 1
        print(f"\nkernels seen: {'all agree' if agree else 'THEY DIFFER'}: {counts}")
