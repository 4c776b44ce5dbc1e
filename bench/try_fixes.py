#!/usr/bin/env python3
"""Sets the figures of `warpline try-fixes` beside those of the same edits made by hand. Exits 1 on a miss.

Usage: bench/try_fixes.py [llm] [vision]
It needs an NVIDIA GPU to itself, 16 cores, PyTorch, Transformers, Lightning and timm, and about eight minutes.
"""

from __future__ import annotations

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORKLOADS = HERE.parent / "workloads/fixes"
# By the name of a change, the argument with which each program makes that edit itself.
EDITS = {
    "llm": {
        "TF32": "tf32",
        "bf16 autocast": "bf16",
        "fused attention": "sdpa",
        "fused optimizer": "fused",
        "torch.compile": "compile",
    },
    "vision": {"12 loader workers": "workers", "pinned memory": "pin"},
}
IMPORTS = {"llm": "torch._dynamo,transformers.models.llama.modeling_llama", "vision": "lightning,timm"}
# A step that waits for other processes varies from run to run.
REPEATS = {"llm": 1, "vision": 3}
TOLERANCE = 0.1
MIN_SPEEDUP = 2
MAX_SECONDS = 300


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, check=True).stdout


def by_hand(name: str, edits: list[list[str]]) -> list[float]:
    """The step with each set of edits, in nanoseconds, as the program times itself."""
    steps = []
    with tempfile.TemporaryDirectory() as folder:
        runs = {}
        for number, words in enumerate(edits * REPEATS[name]):
            turn = Path(folder, str(number))
            command = [sys.executable, HERE / "in_turn.py", turn, IMPORTS[name], WORKLOADS / f"{name}.py", *words]
            runs[turn] = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
        while not all(turn.exists() or run.poll() for turn, run in runs.items()):
            time.sleep(0.1)
        for turn, run in runs.items():
            turn.unlink()
            steps.append(1e6 * float(re.findall(r"([\d.]+) ms a step", run.communicate()[0])[0]))
    return [statistics.median(steps[first :: len(edits)]) for first in range(len(edits))]


def compare(name: str, rows: dict[str, dict]) -> list[str]:
    """Prints each row that the program can make by hand, and returns the misses."""
    edits = {}
    for change, row in rows.items():
        parts = [] if row["verdict"] == "baseline" else change.split(" + ")
        if row["step_ns"] is not None and all(part in EDITS[name] for part in parts):
            edits[change] = [EDITS[name][part] for part in parts]
    misses = []
    print(f"\n| {name}.py | try-fixes | By hand | Off by | Verdict |\n|---|--:|--:|--:|---|")
    for change, hand in zip(edits, by_hand(name, list(edits.values()))):
        row = rows[change]
        off = row["step_ns"] / hand - 1
        print(f"| {change} | {row['step_ns'] / 1e6:.1f} ms | {hand / 1e6:.1f} ms | {off:+.1%} | {row['verdict']} |")
        if abs(off) > TOLERANCE:
            misses.append(f"{name}.py: {change} is off by {off:+.1%}")
    return misses


def check(name: str) -> list[str]:
    start = time.monotonic()
    table = output("warpline", "try-fixes", "--yes", "--format", "json", sys.executable, WORKLOADS / f"{name}.py")
    seconds = time.monotonic() - start
    print(table, flush=True)
    rows = {row["change"]: row for row in json.loads(table)}
    best = next(row for row in rows.values() if row["best"])
    misses = compare(name, rows)
    print(f"\n{best['speedup']:.2f} times faster with {best['change']}, found in {seconds:.0f} s.")
    expected = {f"an end within {MAX_SECONDS} s": seconds <= MAX_SECONDS}
    if name == "llm":
        expected[f"a speed-up of {MIN_SPEEDUP}"] = best["speedup"] >= MIN_SPEEDUP
    else:
        expected["more workers"] = "loader workers" in best["change"]
        expected["a rejection of pinning alone"] = rows.get("pinned memory", {}).get("verdict") in ("no gain", "slower")
    return misses + [f"{name}.py: missed {what}" for what, is_met in expected.items() if not is_met]


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(EDITS):
        sys.exit(__doc__)
    sys.exit("\n".join(miss for name in sys.argv[1:] or EDITS for miss in check(name)) or None)
