"""against-nsys.py WARPLINE NSYS FOLDER [WORKLOAD...]: compares Warpline with Nsight Systems on an NVIDIA GPU.

Prints each workload's kernel count and time under both, the share of kernel time that Warpline ties to a line, and
what each costs on a launch-bound loop. Traces and logs are left in FOLDER.
"""

import os
import sqlite3
import statistics
import subprocess
import sys
import time
from pathlib import Path

BENCH = Path(__file__).resolve().parent
WORKLOADS = BENCH.parent / "workloads"
IMPORTS = {
    "resnet50": "torchvision",
    "transformer": "transformers.models.gpt2.modeling_gpt2",
    "graph_replay": "torch",
    "cupy_stencil": "cupy",
    "jax_descent": "jax",
    "launch_bound": "torch",
}
REPEATS = 3
NSYS_FLAGS = ["-s", "none", "--cpuctxsw=none", "--cuda-graph-trace=node", "-f", "true", "--export=sqlite"]
ON_A_LINE = """
    SELECT count(*), sum(end_ns - start_ns), coalesce(sum(end_ns - start_ns) FILTER (stack_id IN (
        SELECT stack_id FROM stacks WHERE line IS NOT NULL AND NOT library AND file NOT LIKE '%in_turn.py'
            AND function NOT LIKE '%backward%'
            AND stack_id NOT IN (SELECT stack_id FROM stacks WHERE function = '_engine_run_backward'))), 0)
    FROM gpu_ops WHERE kind = 'kernel'"""

warpline, nsys = sys.argv[1:3]
folder = Path(sys.argv[3]).resolve()
chosen = sys.argv[4:] or ["tour", *IMPORTS]


class Run:
    """One workload under one contender. It starts at once, and waits for its turn on the GPU."""

    def __init__(self, workload: str, contender: str, repeat: int = 0) -> None:
        self.workload, self.contender = workload, contender
        self.base = folder / f"{workload}-{contender}-{repeat}"
        self.turn = self.base.with_suffix(".turn")
        # nsys 2025.3 cannot import its own recording of JAX's NVTX ranges.
        traced = "cuda" if workload.startswith("jax") else "cuda,nvtx"
        profiler = {
            "bare": [],
            "warpline": [warpline, "-f", "-o", f"{self.base}.warpline"],
            "nsys": [nsys, "profile", "-t", traced, *NSYS_FLAGS, "-o", str(self.base)],
        }[contender]
        if workload in IMPORTS:
            script = WORKLOADS / "python" / f"{workload}.py"
            program = [sys.executable, str(BENCH / "in_turn.py"), str(self.turn), IMPORTS[workload], str(script)]
        else:
            wait = 'touch "$0"; while [ -e "$0" ]; do sleep 0.1; done; exec "$1"'
            program = ["sh", "-c", wait, str(self.turn), str(folder / workload)]
        with self.base.with_suffix(".log").open("w") as log:
            self.process = subprocess.Popen(profiler + program, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def await_ready(self) -> None:
        while not self.turn.exists() and self.process.poll() is None:
            time.sleep(0.1)

    def take_turn(self) -> None:
        self.turn.unlink(missing_ok=True)
        if self.process.wait(timeout=90) != 0:
            print(f"{self.base.name} ended with {self.process.returncode}")

    def kernels(self) -> list[int]:
        if self.contender == "nsys":
            with sqlite3.connect(f"file:{self.base}.sqlite?mode=ro", uri=True) as database:
                return list(*database.execute("SELECT count(*), sum(end - start) FROM CUPTI_ACTIVITY_KIND_KERNEL"))
        query = [warpline, "sql", "--format", "csv", f"{self.base}.warpline", ON_A_LINE]
        return [int(cell) for cell in subprocess.check_output(query, text=True).splitlines()[1].split(",")]

    def round_seconds(self) -> float:
        lines = self.base.with_suffix(".log").read_text().splitlines()
        return statistics.median(float(line.split()[1]) for line in lines if line.startswith("round "))


def print_costs(runs: list[Run]) -> None:
    times = {
        name: [run.round_seconds() for run in runs if run.contender == name] for name in ("bare", "warpline", "nsys")
    }
    bare = statistics.median(times["bare"])
    for name, seconds in times.items():
        spread = ", ".join(f"{each * 1000:.1f}" for each in sorted(seconds))
        print(f"launch_bound {name:9} {statistics.median(seconds) / bare:.2f}x bare (medians in ms: {spread})")


def print_agreement(ours: Run, theirs: Run) -> None:
    count, total, on_a_line = ours.kernels()
    if not theirs.base.with_suffix(".sqlite").exists():
        print(f"{ours.workload:13} kernels {count}; nsys wrote no result: see {theirs.base}.log")
        return
    their_count, their_total = theirs.kernels()
    print(
        f"{ours.workload:13} kernels {count} / {their_count}  time {total / 1e6:.2f} / {their_total / 1e6:.2f} ms"
        f" ({total / their_total - 1:+.2%})  on a line {on_a_line / total:.2%}"
    )


def main() -> None:
    folder.mkdir(exist_ok=True)
    os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0"
    build = ["nvcc", "-arch=native", "-g", "-O2", str(WORKLOADS / "cuda/tour.cu"), "-o", str(folder / "tour")]
    subprocess.run(build, check=True)
    pairs = [(Run(workload, "warpline"), Run(workload, "nsys")) for workload in chosen if workload != "launch_bound"]
    repeats = range(REPEATS if "launch_bound" in chosen else 0)
    timed = [Run("launch_bound", name, repeat) for repeat in repeats for name in ("bare", "warpline", "nsys")]
    runs = timed + [run for pair in pairs for run in pair]
    for run in runs:
        run.await_ready()
    for run in runs:
        run.take_turn()
    if timed:
        print_costs(timed)
        pairs.append((timed[1], timed[2]))
    for ours, theirs in pairs:
        print_agreement(ours, theirs)


main()
