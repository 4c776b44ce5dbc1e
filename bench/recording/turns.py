"""Runs one worker under each contender, and has them take turns, so that a noisy machine disturbs all alike.

A worker is given a folder. It reads the name of a piece of work from the pipe `requests` there, does it, and writes the
seconds that it took to `replies`. It answers `ready` once it has started, and exits on `end`.

KEEP may name a folder for traces, and for the logs of workers that failed.
"""

import csv
import math
import os
import random
import re
import select
import shutil
import sqlite3
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Dict, List, Mapping, Sequence, TypeVar

HERE = Path(__file__).resolve().parent
TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
PATIENCE_SECONDS = 90
MAX_SHOWN_LOG = 4000
NSYS = "nsys profile -t cuda,nvtx -s none --cpuctxsw=none --cuda-graph-trace=node -f true".split()  # noqa: SIM905

Value = TypeVar("Value")
# The seconds of each worker's turns, round by round.
Turns = Dict["Worker", List[float]]


def build(folder: Path, source: str, *flags: str) -> str:
    built = str(folder / Path(source).stem)
    compiler = ["nvcc", "-arch=native"] if source.endswith(".cu") else ["cc", f"-I{TOOLKIT}/include"]
    subprocess.run([*compiler, "-O2", str(HERE / source), "-o", built, *flags], check=True)
    return built


def build_floor(folder: Path) -> str:
    return build(folder, "cupti_floor.cu", "-shared", "-Xcompiler=-fPIC", "-lcupti", f"-Xlinker=-rpath={TOOLKIT}/lib64")


def keep(path: Path, name: str) -> None:
    if "KEEP" in os.environ and path.exists():
        (shutil.copytree if path.is_dir() else shutil.copy)(path, Path(os.environ["KEEP"]) / name)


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
        self.has_failed = False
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
        """None once the worker has failed."""
        if self.has_failed:
            return None
        self.send(work)
        for _ in range(PATIENCE_SECONDS * 10):
            if select.select([self.replies], [], [], 0.1)[0]:
                return float(os.read(self.replies, 100))
            if self.process.poll() is not None:
                break
        self.fail(work)
        return None

    def end(self) -> None:
        if not self.has_failed:
            self.send("end")
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(PATIENCE_SECONDS)
            if self.process.returncode != 0:
                self.fail("end")

    def fail(self, work: str) -> None:
        """Says so at once, since the run may never reach its end."""
        self.has_failed = True
        status = self.process.poll()
        if status is None:
            self.process.terminate()
        how = f"gave no answer in {PATIENCE_SECONDS} s" if status is None else f"ended with status {status}"
        log = (self.folder / "log").read_text(errors="replace")
        print(f"FAILED: {self.name} ({self.folder.name}) {how}, at `{work}`:\n{log[-MAX_SHOWN_LOG:]}", flush=True)
        for name in ("log", "trace"):
            keep(self.folder / name, f"failed-{self.process.pid}.{name}")

    def children(self) -> "dict[str, int]":
        """Their pids, by name."""
        pid = self.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return {Path(f"/proc/{child}/comm").read_text().strip(): int(child) for child in children}

    def kernels(self) -> "int | None":
        if self.has_failed:
            return None
        if (self.folder / "trace").is_dir():
            return int(query(self.folder / "trace", "SELECT count(end_ns) FROM gpu_ops WHERE kind = 'kernel'")[0])
        if (self.folder / "trace.sqlite").exists():
            with sqlite3.connect(self.folder / "trace.sqlite") as database:
                return int(database.execute("SELECT count(*) FROM CUPTI_ACTIVITY_KIND_KERNEL").fetchone()[0])
        if (self.folder / "clintercept_report.txt").exists():
            return int(re.findall(r"nothing, +(\d+)", (self.folder / "clintercept_report.txt").read_text())[0])
        told = re.search(r"^kernels (\d+)", (self.folder / "log").read_text(errors="replace"), re.MULTILINE)
        return int(told[1]) if told else None


def start_all(contenders: Sequence[Contender], program: Sequence[str], folder: Path, copies: int = 1) -> "list[Worker]":
    """Several copies of each worker even out the luck of a process's layout in memory."""
    chosen = [contender for contender in contenders if contender.is_installed()] * copies
    workers = [Worker(contender, program, folder / f"worker-{number}") for number, contender in enumerate(chosen)]
    all_do(workers, "ready")
    return workers


def all_do(workers: Sequence[Worker], work: str) -> None:
    """Side by side, for what is not timed."""
    with ThreadPoolExecutor(len(workers) or 1) as pool:
        list(pool.map(lambda worker: worker.do(work), workers))


def end_all(workers: Sequence[Worker]) -> None:
    with ThreadPoolExecutor(len(workers) or 1) as pool:
        list(pool.map(Worker.end, workers))


def take_turns(workers: Sequence[Worker], work: str, rounds: int = 3, seconds: float = 0) -> Turns:
    """For at least so many rounds and so long. The order is random, since a turn is quicker after one of its own."""
    turns: Turns = {worker: [] for worker in workers}
    end = time.monotonic() + seconds
    while rounds > 0 or time.monotonic() < end:
        rounds -= 1
        for worker in random.sample(workers, len(workers)):
            turns[worker].append(worker.do(work) or 0)
    return {worker: times for worker, times in turns.items() if not worker.has_failed}


def by_name(values: Mapping[Worker, Value]) -> "dict[str, list[Value]]":
    return {worker.name: [values[each] for each in values if each.name == worker.name] for worker in values}


def print_times(work: str, turns: Turns) -> None:
    seconds = {name: [each for times in copies for each in times] for name, copies in by_name(turns).items()}
    first = next(iter(seconds))
    bare = 1000 * statistics.median(seconds[first])
    print(f"\n{work}: median (quartiles) in ms, times {first}, added ms")
    for name, times in seconds.items():
        low, middle, high = (1000 * each for each in statistics.quantiles(times))
        print(f"  {name:28} {middle:8.2f} ({low:.2f}, {high:.2f})  {middle / bare:.3f}x  {middle - bare:+.2f}")


def print_kernels(workers: Sequence[Worker]) -> None:
    with ThreadPoolExecutor() as pool:
        seen = by_name(dict(zip(workers, pool.map(Worker.kernels, workers))))
    counts = {name: sorted(set(filter(None, each))) for name, each in seen.items() if any(each)}
    if counts:
        agree = len({count for each in counts.values() for count in each}) == 1
        print(f"\nkernels seen: {'all agree' if agree else 'THEY DIFFER'}: {counts}")


def compare(
    contenders: Sequence[Contender], program: Sequence[str], rounds: Mapping[str, int], folder: Path, copies: int = 1
) -> None:
    workers = start_all(contenders, program, folder, copies)
    for work, count in rounds.items():
        take_turns(workers, work, 1)
        print_times(work, take_turns(workers, work, count))
    end_all(workers)
    print_kernels(workers)
