#!/usr/bin/env python3
"""Counts how often `warpline diff --fail-over 5%` trips on equal runs, and how often it names a planted slowdown.

Usage: bench/gate.py FOLDER records 20 triples of runs there, on the first OpenCL device.
       bench/gate.py --count FOLDER compares them.
"""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "workloads/advice/steady.c"
PAIRS = 20
PLANTED = 0.15


def record(folder: Path, name: str, *scales: float) -> None:
    trace = folder / f"{name}.warpline"
    subprocess.run(["warpline", "-q", "-f", "-o", trace, folder / "steady", *map(str, scales)], check=True)


def compare(folder: Path, a: str, b: str) -> subprocess.CompletedProcess[str]:
    traces = [folder / f"{name}.warpline" for name in (a, b)]
    command = ["warpline", "diff", "--fail-over", "5%", "--format", "json", *traces]
    return subprocess.run(command, capture_output=True, text=True)


def record_all(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cc", "-g", "-O1", SOURCE, "-o", folder / "steady", "-lOpenCL"], check=True)
    record(folder, "trial")
    times = {row["name"]: row["a_ns"] for row in json.loads(compare(folder, "trial", "trial").stdout)}
    kernel, host = (1 + PLANTED * times["step"] / times[part] for part in ("relax", "host computing"))
    for pair in range(PAIRS):
        record(folder, f"{pair}-first")
        record(folder, f"{pair}-again")
        # Half of the slowdowns are in a kernel, and half on a line of the host's.
        record(folder, f"{pair}-slower", *((1, host) if pair % 2 else (kernel, 1)))


def count(folder: Path) -> None:
    line = next(number for number, text in enumerate(SOURCE.open(), 1) if "// the host's work" in text)
    tripped = caught = named = 0
    changes: dict[str, list[float]] = {"again": [], "slower": []}
    for pair in range(PAIRS):
        results = {name: compare(folder, f"{pair}-first", f"{pair}-{name}") for name in changes}
        for name, result in results.items():
            changes[name].append(json.loads(result.stdout)[0]["percent"])
        tripped += results["again"].returncode == 3
        caught += results["slower"].returncode == 3
        named += (f"steady.c:{line} (" if pair % 2 else "relax (") in results["slower"].stderr
    print(f"Of {PAIRS} pairs of equal runs, {tripped} tripped the gate.")
    print(f"Of {PAIRS} planted slowdowns, {caught} were caught, and {named} were caught and named.")
    for name, seen in changes.items():
        print(
            f"{name}: a step changed by {min(seen):+.1f}% to {max(seen):+.1f}%, median {statistics.median(seen):+.1f}%"
        )


if __name__ == "__main__":
    if len(sys.argv) == 3 and sys.argv[1] == "--count":
        count(Path(sys.argv[2]).resolve())
    elif len(sys.argv) == 2:
        record_all(Path(sys.argv[1]).resolve())
    else:
        sys.exit(__doc__)
