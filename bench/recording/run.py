#!/usr/bin/env python3
"""bench/recording/run.py GROUP: what recording costs, beside the peers that are installed.

Warpline must be on the PATH. BASELINE may name the command of another build of it, to compare with.
Groups that need an NVIDIA GPU: torch, operators, tensors, launches, replay, summary, and those of production.py.
On any OpenCL device: opencl, and soak and duty_soak (20 minutes each). Anywhere: python, start.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import production
from ratios import (
    ADDS,
    EFFORT,
    RESNET,
    TOKENS,
    TORCH_WORKER,
    print_profiles,
    print_ratios,
    start_alike,
    surviving_errors,
)
from turns import (
    BARE,
    HERE,
    NSYS,
    TOOLKIT,
    Contender,
    Worker,
    all_do,
    baseline,
    build,
    build_floor,
    compare,
    end_all,
    keep,
    nsys,
    paired_ratio,
    print_kernels,
    query,
    take_turns,
    warpline,
)


def floors(folder: Path) -> "list[Contender]":
    client = build_floor(folder)
    return [
        Contender("CUPTI alone", (), {"CUDA_INJECTION64_PATH": client}),
        Contender("CUPTI with empty callbacks", (), {"CUDA_INJECTION64_PATH": client, "FLOOR_CALLBACKS": "both"}),
    ]


def torch(folder: Path) -> None:
    peers = [*(Contender(name, (), {"PROFILER": name}) for name in ("torch", "proton")), nsys()]
    ours = [warpline("--no-tensors", "--no-operators"), warpline()]
    workers = start_alike([BARE, *floors(folder), *ours, baseline(), *peers], TORCH_WORKER, folder, copies=3)
    one_of_each = workers[: len({worker.name for worker in workers})]
    for work, seconds in ((ADDS, 8), (RESNET, 20), (TOKENS, 14)):
        with surviving_errors():
            # These learn the shapes.
            for _ in range(4):
                all_do(workers, f"anywhere {work}")
            ratios = print_ratios(work, take_turns(workers, work, seconds=seconds * EFFORT))
            added, best = min((ratios[peer.name] - 1, peer.name) for peer in peers if peer.name in ratios)
            print(f"  Warpline adds {(ratios[warpline().name] - 1) / added:.2f} of what {best} does.")
    # Only the times of nsys are wanted: it has a sampler of its own, and not every copy of it can make a report.
    inspected = [worker for worker in one_of_each if worker.name != nsys().name]
    print_profiles(inspected, 6)
    # The GPU has no room for all of them to do this.
    end_all(workers[len(one_of_each) :])
    with surviving_errors():
        all_do(one_of_each, "anywhere GPU-bound")
        print_ratios("GPU-bound", take_turns(one_of_each, "GPU-bound"))
    end_all(one_of_each)
    print_kernels(inspected)
    keep(next(worker for worker in workers if worker.name == warpline().name).folder / "trace", "torch.warpline")


def cost_of(feature: str, adds: str, folder: Path) -> None:
    """What a feature adds to a recorded step. One process runs it with and without, by turns.

    Turns are short and many, since a host's speed drifts by more than a feature costs.
    """
    worker = Worker(warpline(), TORCH_WORKER, folder / "worker")
    for work, rounds in ((adds, 500), (RESNET, 200), (TOKENS, 400)):
        # These learn, and use up what may be spent at once.
        worker.do(f"with {feature}")
        for _ in range(20):
            worker.do(work)
        seconds: dict[str, list[Any]] = {"with": [], "without": []}
        for number in range(rounds):
            for way in ("with", "without")[:: 1 if number % 2 else -1]:
                worker.do(f"{way} {feature}")
                seconds[way].append(worker.do(work))
        low, middle, high = paired_ratio(seconds["with"], seconds["without"])
        print(
            f"{work:24} {1000 * statistics.median(seconds['without']):5.1f} ms  median {middle:.3f}x"
            f" (95% within {low:.3f} to {high:.3f}), in all {sum(seconds['with']) / sum(seconds['without']):.3f}x",
            flush=True,
        )
    worker.end()


def operators(folder: Path) -> None:
    cost_of("operators", ADDS, folder)


def tensors(folder: Path) -> None:
    cost_of("tensors", "500 adds that allocate", folder)


def launches(folder: Path) -> None:
    contenders = [BARE, *floors(folder), warpline("--no-stacks"), warpline(), baseline(), nsys()]
    rounds = {"1 thread": 10, "8 threads": 10, "1 thread, waiting after each": 10}
    compare(contenders, [build(folder, "launch_worker.cu")], rounds, folder, copies=2)


def opencl(folder: Path) -> None:
    intercept = Contender("Intercept Layer", "cliloader -q -d -cdt -ccl --dump-dir .".split())  # noqa: SIM905
    contenders = [BARE, Contender("its own events", (), {"OWN_EVENTS": "1"}), intercept, warpline(), baseline()]
    program = build(folder, "opencl_worker.c", f"-L{TOOLKIT}/lib64", "-lOpenCL")
    # A turn is long enough for results that are read in the background to count in it.
    compare(contenders, [program], {"10 batches of 5,000 enqueues": 6}, folder, copies=3)


def python(folder: Path) -> None:
    py_spy = ["py-spy", "record", "-r", "100", "-o", "profile.svg"]
    contenders = [BARE, warpline(), baseline(), Contender("py-spy", [*py_spy, "--"])]
    compare(contenders, [sys.executable, str(HERE / "python_worker.py")], {"Python": 200}, folder, copies=3)


def resident_megabytes(pid: int) -> str:
    """Its own memory, and what it maps from files, which includes the capture."""
    resident, mapped = (int(pages) * 4096 for pages in Path(f"/proc/{pid}/statm").read_text().split()[1:3])
    return f"{(resident - mapped) // 1_000_000}+{mapped // 1_000_000}"


def soak_under(flags: "list[str]", pause_seconds: float, folder: Path) -> None:
    program = build(folder, "opencl_worker.c", f"-L{TOOLKIT}/lib64", "-lOpenCL")
    worker = Worker(warpline(*flags), [program], folder / "soak")
    worker.do("ready")
    named = worker.children()
    print("minute  kernels  program and Warpline, own+mapped MB  trace MB")
    start, kernels = time.monotonic(), 0
    for minute in range(2, 21, 2):
        while time.monotonic() < start + 60 * minute:
            kernels += 5000 if worker.do("1 batch") else 0
            time.sleep(pause_seconds)
        stored = sum(file.stat().st_size for file in worker.folder.glob("trace/*/*.parquet")) / 1e6
        memory = (resident_megabytes(named[name]) for name in ("opencl_worker", "java"))
        print(minute, kernels, *memory, f"{stored:.1f}", sep="\t", flush=True)
    worker.end()
    print("losses:", *query(worker.folder / "trace", "SELECT count(*) FROM losses"))
    for table in sorted((worker.folder / "trace").iterdir()):
        stored = sum(file.stat().st_size for file in table.glob("*.parquet"))
        if stored > 50_000:
            print(f"{table.name}: {stored / 1e6:.2f} MB")


def soak(folder: Path) -> None:
    soak_under(["--keep-last", "60s"], 1, folder)


def duty_soak(folder: Path) -> None:
    soak_under(["--duty", "5%"], 0.1, folder)


def start(folder: Path) -> None:
    subprocess.run(["warpline", "demo", "-o", "small"], cwd=folder, capture_output=True, check=True)
    commands = ("true", "report small")
    seconds: dict[str, list[float]] = {command: [] for command in commands}
    for command in commands * 11:
        before = time.monotonic()
        subprocess.run(["warpline", *command.split()], cwd=folder, capture_output=True, check=True)
        seconds[command].append(time.monotonic() - before)
    for command, times in seconds.items():
        print(f"warpline {command}: quartiles", *(f"{each:.2f} s" for each in statistics.quantiles(times)))


def replay(folder: Path) -> None:
    program = [build(folder, "launch_worker.cu"), "replay", "5000000"]
    subprocess.run(["warpline", "-q", "-o", str(folder / "trace"), *program], check=True)
    print(
        "kernels, losses:", *query(folder / "trace", "SELECT count(end_ns), (SELECT count(*) FROM losses) FROM gpu_ops")
    )


def summary(folder: Path) -> None:
    """From a program's exit to the summary, and the size of what is stored, for a million kernels on two cores."""
    program = [build(folder, "launch_worker.cu"), "replay", "1000000"]
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-2:])
    runs = {"warpline": (["warpline", "-f", "-o", "trace"], "trace/**/*.*", 3)}
    if shutil.which("nsys"):
        runs["nsys"] = ([*NSYS, "--stats=true", "-o", "trace"], "trace.nsys-rep", 1)
    for name, (wrapper, files, repeats) in runs.items():
        waits = []
        for _ in range(repeats):
            run = subprocess.run(wrapper + program, cwd=folder, text=True, capture_output=True, check=True)
            waits.append(time.monotonic() - float(re.findall(r"ended at (\S+)", run.stdout)[0]))
        stored = sum(file.stat().st_size for file in folder.glob(files))
        whole = "1000000" in (run.stdout + run.stderr).replace(",", "")
        print(
            f"{name:9} {statistics.median(waits):.2f} s ({min(waits):.2f} to {max(waits):.2f}),"
            f" {stored / 1e6:.1f} bytes a kernel, {'saw all' if whole else 'MISSED KERNELS'}"
        )


GROUPS = {
    group.__name__: group
    for group in (
        torch,
        operators,
        tensors,
        launches,
        opencl,
        python,
        soak,
        duty_soak,
        start,
        replay,
        summary,
        *production.GROUPS,
    )
}
if len(sys.argv) != 2 or sys.argv[1] not in GROUPS or not shutil.which("warpline"):
    sys.exit(__doc__)
sys.stdout.reconfigure(line_buffering=True)
with tempfile.TemporaryDirectory() as scratch:
    GROUPS[sys.argv[1]](Path(scratch))
