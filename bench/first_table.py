"""From a Kineto file to a first table of kernels: Warpline against the peers that are installed.

Usage: python3 bench/first_table.py [MEGABYTES [ROUNDS]], after a build.
The peers are Holistic Trace Analysis, if this Python imports `hta`, and `trace_processor_shell`, if it is on the PATH.
Each run is a new process, and Warpline's cache starts empty.
"""

import csv
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / "target/warpline"
QUERY = "SELECT name, count(*) AS count, sum(dur) AS ns FROM slice WHERE category = 'kernel' GROUP BY name"
HTA = """
import sys
from hta.trace_analysis import TraceAnalysis
trace = TraceAnalysis(trace_dir=sys.argv[1]).t
events, symbols = trace.get_trace(0), trace.symbol_table
table = events[events.cat == symbols.get_sym_id_map()["kernel"]].groupby("name").dur.agg(count="count", us="sum")
table.rename(index=symbols.get_sym_table().__getitem__).to_csv(sys.stdout)
"""


class Run(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float
    launches: list[int]


def contenders(trace: Path, work: Path) -> dict[str, list[str]]:
    found = {"Warpline": [str(HOME / "bin/warpline"), "report", "kernels", str(trace), "--format", "csv"]}
    if importlib.util.find_spec("hta"):
        found["Holistic Trace Analysis"] = [sys.executable, "-c", HTA, str(trace.parent)]
    if shutil.which("trace_processor_shell"):
        (work / "query.sql").write_text(QUERY)
        found["Perfetto"] = ["trace_processor_shell", "-q", str(work / "query.sql"), str(trace)]
    return found


def measure(command: list[str], work: Path) -> Run:
    environment = {**os.environ, "XDG_CACHE_HOME": tempfile.mkdtemp(dir=work)}
    with (work / "out").open("w") as out, (work / "err").open("w") as err:
        start = time.monotonic()
        process = subprocess.Popen(command, stdout=out, stderr=err, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.monotonic() - start
    if status:
        sys.exit(f"{command[0]} failed:\n{(work / 'err').read_text()}")
    rows = csv.DictReader((work / "out").read_text().strip().splitlines())
    launches = sorted(int(row["count"]) for row in rows)
    return Run(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, launches)


def spread(values: list[float], own: list[float]) -> str:
    median = statistics.median(values)
    return f"{median:7.1f} ({min(values):.1f}-{max(values):.1f}) {median / statistics.median(own):.2f}x".ljust(32)


def main() -> None:
    megabytes = sys.argv[1] if len(sys.argv) > 1 else "200"
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 5
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        trace = work / "traces/rank-0.json"
        trace.parent.mkdir()
        java = [str(HOME / "runtime/bin/java"), "-cp", f"{HOME}/lib/*", str(ROOT / "bench/ImportBench.java")]
        subprocess.run([*java, str(trace), megabytes, "--write-only"], check=True)
        commands = contenders(trace, work)
        runs: dict[str, list[Run]] = {name: [] for name in commands}
        for _ in range(rounds):
            for name, command in commands.items():
                run = measure(command, work)
                runs[name].append(run)
                print(f"{name}: {run.wall_s:.1f} s, CPU {run.cpu_s:.1f} s, {run.peak_mb:.0f} MiB", file=sys.stderr)
    own = runs["Warpline"]
    print(f"{'median (range), times Warpline':32}{'wall s':32}{'CPU s':32}peak MiB")
    for name, each in runs.items():
        cells = (spread([getattr(r, f) for r in each], [getattr(r, f) for r in own]) for f in Run._fields[:3])
        print(f"{name:32}{''.join(cells)}")
    if any(run.launches != own[0].launches for each in runs.values() for run in each):
        sys.exit("They did not see the same kernels.")
    print(f"All saw {sum(own[0].launches)} launches of {len(own[0].launches)} kernels.")


main()
