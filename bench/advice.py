#!/usr/bin/env python3
"""Sets each piece of advice's predicted saving beside the measured one. Needs an NVIDIA GPU, nvcc and PyTorch.

Usage: bench/advice.py FOLDER [WORKLOAD...] runs the workloads and keeps their traces and times in FOLDER.
       bench/advice.py --table FOLDER prints the table from what is kept there, and needs no GPU.
"""

from __future__ import annotations

import json
import re
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parent.parent / "workloads/advice"
MARK = re.compile(r"(?:#|//) advice: ([a-z-]+)")
REPEATS = 3
VERSIONS = ("slow", "fixed")


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, timeout=60).stdout


def build(source: Path, folder: Path) -> list[object]:
    """Returns the command that runs it."""
    if source.suffix == ".py":
        return [sys.executable, source]
    program = folder / source.stem
    if not program.exists():
        compiler = ["nvcc", "-arch=native"] if source.suffix == ".cu" else ["cc", "-pthread"]
        output(*compiler, "-g", "-O1", source, "-o", program, *(["-lOpenCL"] if source.suffix == ".c" else []))
    return [program]


def measure(source: Path, command: list[object], folder: Path) -> None:
    if source.stem == "launch_blocking":
        bare = "".join(output(*command, *[version] * REPEATS) for version in VERSIONS)
    else:
        bare = output(*command, *VERSIONS * REPEATS)
    (folder / f"{source.stem}.times").write_text(bare)
    for version in VERSIONS:
        trace = folder / f"{source.stem}-{version}.warpline"
        recorded = output("warpline", "-q", "-f", "-o", trace, *command, version)
        trace.with_suffix(".times").write_text(recorded)
    print(source.name, " ".join(bare.split()), file=sys.stderr)


def median_ms(times: Path, version: str) -> float:
    words = [line.split() for line in times.read_text().splitlines()]
    return 1000 * statistics.median(float(line[1]) for line in words if line[0] == version)


def findings(trace: Path, kind: str) -> list[dict[str, float]]:
    return [
        row
        for row in json.loads(output("warpline", "report", "advice", trace, "--format", "json"))
        if row["kind"] == kind
    ]


def print_table(sources: list[Path], folder: Path) -> None:
    print("| Workload | Advice | Slow loop | Measured saving | Predicted | Error | Range | On the fixed one |")
    print("|---|---|---|---|---|---|---|---|")
    for source in sources:
        times = folder / f"{source.stem}.times"
        if not times.exists() or not times.read_text():
            continue
        kind = MARK.findall(source.read_text())[0]
        slow = median_ms(times, "slow")
        measured = slow - median_ms(times, "fixed")
        found, after = (findings(folder / f"{source.stem}-{version}.warpline", kind) for version in VERSIONS)
        cells = "none | | "
        if found:
            best, low, high = (found[0][key] / 1e6 for key in ("saving_ns", "least_saving_ns", "most_saving_ns"))
            cells = f"{best:.0f} ms | {best / measured - 1:+.0%} | " + (
                f"{low:.0f}-{high:.0f} ms" if high - low > 1 else ""
            )
        print(
            f"| `{source.name}` | {kind} | {slow:.0f} ms | {measured:.0f} ms | {cells} |",
            "fires |" if after else "silent |",
        )


def main() -> None:
    arguments = [word for word in sys.argv[1:] if word != "--table"]
    if not arguments:
        sys.exit(__doc__)
    folder = Path(arguments[0]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    sources = [path for path in sorted(WORKLOADS.iterdir()) if path.is_file() and MARK.search(path.read_text())]
    sources = [path for path in sources if path.stem in arguments[1:] or not arguments[1:]]
    if "--table" in sys.argv:
        print_table(sources, folder)
        return
    with ThreadPoolExecutor() as pool:
        commands = list(pool.map(lambda source: build(source, folder), sources))
    for source, command in zip(sources, commands):
        measure(source, command, folder)


if __name__ == "__main__":
    main()
