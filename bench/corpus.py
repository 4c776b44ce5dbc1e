#!/usr/bin/env python3
"""bench/corpus.py FOLDER [NAME]...: holds the first advice for each program of workloads/corpus to its fix, on a GPU.

Each program runs bare, fixed and under Warpline. A few programs import side by side, and then take turns on the GPU.
Traces, logs and advice stay in FOLDER. Warpline must be on the PATH. Exits with 1 if a run failed.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable

import tomllib

HERE = Path(__file__).resolve().parent
CORPUS = HERE.parent / "workloads/corpus"
LABELS = tomllib.loads((CORPUS / "labels.toml").read_text())
TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
PROGRAMS_AT_ONCE = 5
LIMIT_S = 60
TURN_WITHOUT_GPU = """SELECT max(time_ns) - (SELECT min(start_ns) FROM processes) AS ns FROM samples
    SEMI JOIN (FROM stacks WHERE depth = 0 AND file LIKE '%in_turn.py') USING (stack_id)
    WHERE state = 'sleep' AND NOT EXISTS (FROM gpu_ops)"""


class Run:
    """One way of running one program. Python starts at once, and waits after its imports."""

    def __init__(self, folder: Path, name: str, way: str) -> None:
        self.log, self.turn = folder / f"{name}.{way}.log", folder / f"{name}.{way}.turn"
        self.turn.unlink(missing_ok=True)
        self.process: subprocess.Popen[bytes] | None = None
        script = CORPUS / f"{name}.py"
        program = (
            [sys.executable, HERE / "in_turn.py", self.turn, imports(script), script]
            if script.exists()
            else [folder / name]
        )
        wrapper = ["warpline", "-f", "-o", folder / f"{name}.warpline"] if way == "traced" else []
        self.command = [str(word) for word in (*wrapper, *program, *(["fixed"] if way == "fixed" else []))]
        if script.exists():
            self.start()

    def start(self) -> None:
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(filter(None, [str(CORPUS), os.getenv("PYTHONPATH")])),
        }
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, env=environment, start_new_session=True
            )

    def wait(self, done: Callable[[], object] = lambda: False) -> None:
        deadline = time.monotonic() + LIMIT_S
        while self.process and self.process.poll() is None and not done():
            if time.monotonic() > deadline:
                self.kill()
            time.sleep(0.05)

    def kill(self) -> None:
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)

    def take_turn(self) -> None:
        """The turn ends with the last step, so that exiting and finishing the trace hold up no one."""
        if not self.process:
            self.start()
        self.turn.unlink(missing_ok=True)
        self.wait(self.step_ms)

    def step_ms(self) -> float | None:
        found = re.search(r"^step ([\d.]+) ms$", self.log.read_text(errors="replace"), re.MULTILINE)
        return float(found[1]) if found else None


def imports(script: Path) -> str:
    source = script.read_text()
    modules = re.findall(r"^(?:import|from) ([\w.]+)", source, re.MULTILINE)
    # These take seconds, and are otherwise imported on first use.
    if "torch.optim" in source:
        modules.append("torch._dynamo")
    for model in re.findall(r"^from transformers import (\w+)Config", source, re.MULTILINE):
        modules.append(f"transformers.models.{model.lower()}.modeling_{model.lower()}")
    return ",".join(modules)


def build(folder: Path, name: str) -> bool:
    if (source := CORPUS / f"{name}.cu").exists():
        command = ["nvcc", "-arch=native", "-lineinfo", str(source)]
    elif (source := CORPUS / f"{name}.c").exists():
        command = ["cc", f"-I{TOOLKIT}/include", str(source), f"-L{TOOLKIT}/lib64", "-lOpenCL"]
    else:
        return True
    return subprocess.run([*command, "-g", "-O2", "-o", str(folder / name)]).returncode == 0


def warpline(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["warpline", *map(str, arguments), "--format", "json"], capture_output=True, text=True)


def first_advice(trace: Path) -> str:
    # With no GPU work there are no steps, so the wait for its turn would count as the program's.
    turn = json.loads(warpline("sql", trace, TURN_WITHOUT_GPU).stdout or "[{}]")[0].get("ns")
    answer = warpline("report", "advice", trace, *(["--from", f"{turn}ns"] if turn else []))
    if answer.returncode:
        return f"unknown ({answer.stderr.strip()})"
    trace.with_suffix(".advice.json").write_text(answer.stdout)
    rows = json.loads(answer.stdout)
    if not rows:
        return "none"
    row = rows[0]
    share = row["step_saving_ns"] / row["step_ns"] if row["step_ns"] else (row["percent"] or 0) / 100
    saving = f"{share:.0%}" if share else "unknown"
    return f"{row['kind']} at {row['location']}, predicted saving {saving}: {row['fix']}"


def describe(folder: Path, name: str, runs: dict[str, Run]) -> str:
    steps = {way: run.step_ms() for way, run in runs.items()}
    times = ", ".join(f"{way} {ms} ms" if ms else f"{way} FAILED (see {runs[way].log})" for way, ms in steps.items())
    bare, fixed = steps["bare"], steps.get("fixed")
    saving = f"measured saving {1 - fixed / bare:.0%} ({bare / fixed:.2f}x): " if bare and fixed else ""
    advice = first_advice(folder / f"{name}.warpline") if steps["traced"] else "unknown"
    return f"{name}: {times}\n  label:  {saving}{LABELS[name].get('fix', 'healthy')}\n  advice: {advice}"


def measure(folder: Path, names: list[str]) -> bool:
    programs: dict[str, dict[str, Run]] = {name: {} for name in names}
    runs = []
    with contextlib.ExitStack() as cleanup:
        for name in names:
            for way in ("bare", "traced") if "healthy" in LABELS[name] else ("bare", "fixed", "traced"):
                programs[name][way] = run = Run(folder, name, way)
                cleanup.callback(run.kill)
                runs.append(run)
        for run in runs:
            run.wait(run.turn.exists)
        for run in runs:
            run.take_turn()
        for run in runs:
            run.wait()
    with ThreadPoolExecutor() as pool:
        print(*pool.map(lambda name: describe(folder, name, programs[name]), names), sep="\n", flush=True)
    return all(run.step_ms() for run in runs)


def main(folder: Path, names: list[str]) -> int:
    if unknown := [name for name in names if name not in LABELS]:
        sys.exit(f"No program is called {', '.join(unknown)}. Choose from: {', '.join(sorted(LABELS))}.")
    # Exit through the clean-up, or programs would wait for their turn forever.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        built = [name for name, ok in zip(names, pool.map(lambda name: build(folder, name), names)) if ok]
    passed = [measure(folder, built[i : i + PROGRAMS_AT_ONCE]) for i in range(0, len(built), PROGRAMS_AT_ONCE)]
    return 0 if built == names and all(passed) else 1


if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
    sys.exit(__doc__)
sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:] or sorted(LABELS)))
