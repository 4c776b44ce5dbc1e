"""Measures what timing layers costs, and compares ResNet-50's layers with PyTorch's profiler.

  python3 bench/layers.py cost PYTHON KIND...    KIND is resnet50 or mlp
  python3 bench/layers.py agreement PYTHON [TRACE]

`warpline` must be on the PATH. The processes that are compared take turns, so that all meet the same machine.
"""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

WORKLOAD = str(Path(__file__).resolve().parent.parent / "workloads/layers/steps.py")
PROCESSES, ROUNDS = 3, 10
STEPS = {"resnet50": 5, "mlp": 30}
LARGEST = 10


class Worker:
    def __init__(self, *command: str) -> None:
        self.process: Any = subprocess.Popen(
            [*command, WORKLOAD], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def send(self, job: str) -> Worker:
        print(job, file=self.process.stdin, flush=True)
        return self

    def answer(self) -> Any:
        return json.loads(self.process.stdout.readline())

    def finish(self) -> None:
        self.process.stdin.close()
        self.process.wait()


def cost(folder: str, python: str, *kinds: str) -> None:
    def recorded(flag: str) -> list[Worker]:
        return [Worker("warpline", "-q", "-o", f"{folder}/{flag}{i}", flag, python) for i in range(PROCESSES)]

    groups = {
        "bare": [Worker(python) for _ in range(PROCESSES)],
        "off": recorded("--no-layers"),
        "on": recorded("--layers"),
    }
    workers = [worker for turn in zip(*groups.values()) for worker in turn]
    for kind in kinds:
        for worker in [worker.send(f"{kind} 5") for worker in workers]:
            worker.answer()
    for kind in kinds:
        rounds = [{each: each.send(f"{kind} {STEPS[kind]}").answer() for each in workers} for _ in range(ROUNDS)]
        step = {}
        for name, group in groups.items():
            medians = sorted(statistics.median(times[worker] for times in rounds) / 1e6 for worker in group)
            step[name] = statistics.median(medians)
            print(f"{kind} {name}: ms a step in each process", *(f"{each:.3f}" for each in medians))
        print(f"{kind}: layers add {step['on'] / step['off'] - 1:.1%}; in all {step['on'] / step['bare']:.2f}x bare")
    for worker in workers:
        worker.finish()


def agreement(folder: str, python: str, trace: str = "") -> None:
    def rows(*arguments: str) -> Any:
        return json.loads(subprocess.check_output(["warpline", *arguments, "--format", "json"]))

    trace = trace or f"{folder}/resnet50"
    peer, ours = Worker(python), Worker("warpline", "-q", "-o", trace, "--profile-from-start", "off", python)
    theirs = peer.send("profile 10 torch").answer()
    ours.send("profile 10").answer()
    peer.finish()
    ours.finish()
    layers = rows("report", "layers", trace)
    total = rows("sql", trace, "SELECT sum(end_ns - start_ns) AS ns FROM gpu_ops WHERE kind = 'kernel'")[0]["ns"]
    roots = {row["name"]: row["kernel_ns"] for row in layers if row["depth"] == 0}
    print(f"kernel ns: trace {total}, report {sum(roots.values())} = {roots}, PyTorch {sum(theirs.values()):.0f}")
    own = {row["name"]: row["self_kernel_ns"] for row in layers if row["name"].startswith("ResNet")}
    largest = {name for times in (own, theirs) for name in sorted(own, key=lambda each: -times.get(each, 0))[:LARGEST]}
    for name in sorted(largest, key=lambda each: -own[each]):
        other = theirs.get(name, float("nan"))
        print(f"{name:32} {own[name] / 1e6:8.3f} ms {other / 1e6:8.3f} ms {own[name] / other - 1:+7.1%}")
    worst = max((abs(own[name] / theirs[name] - 1) for name in own if name in theirs), default=0)
    print(f"largest difference of any layer: {worst:.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"cost": cost, "agreement": agreement}[sys.argv[1]](scratch, *sys.argv[2:])
