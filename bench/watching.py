"""watching.py [SECONDS [ROUNDS]]: what it costs to watch a launch-bound PoCL loop, as ratios to recording it unwatched.

The contenders take turns. Memory is the watcher's largest resident size in each half of a run.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

WARPLINE = str(Path(__file__).resolve().parent.parent / "target/warpline/bin/warpline")
LOOP = """
import sys, time, pyopencl as cl
context = cl.create_some_context(interactive=False)
queue, buffer = cl.CommandQueue(context), cl.Buffer(context, cl.mem_flags.READ_WRITE, 256)
kernel = cl.Program(context, "kernel void add(global int *x) { x[get_global_id(0)]++; }").build().add
steps, end = 0, time.monotonic() + float(sys.argv[1])
while time.monotonic() < end:
    for _ in range(200):
        kernel(queue, (64,), None, buffer)
    queue.finish()
    time.sleep(0.01)
    steps += 1
print(steps)
"""


class Run(NamedTuple):
    steps: int
    lost: int
    recorder_cores: float
    watcher_cores: float
    early_mb: float
    late_mb: float


def usage(pid: int) -> tuple[float, float]:
    """Seconds of CPU so far, and resident megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    ticks = int(fields[11]) + int(fields[12])
    return ticks / os.sysconf("SC_CLK_TCK"), int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def java_under(pid: int) -> int:
    children = subprocess.check_output(["pgrep", "-P", str(pid), "java"], text=True)
    return int(children.split()[0])


def run(contender: str, seconds: float, folder: Path) -> Run:
    trace = str(folder / "loop.warpline")
    options = ["--metrics-file", str(folder / "loop.prom")] if contender == "metrics" else []
    command = [WARPLINE, "-q", "-f", "-o", trace, *options, "/usr/bin/python3", "-c", LOOP, str(seconds)]
    job = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    time.sleep(3)
    recorder = java_under(job.pid)
    watcher = java_under(recorder) if options else None
    screen = None
    if contender == "live":
        terminal = ["script", "-qc", f"exec {WARPLINE} live {trace}", "/dev/null"]
        screen = subprocess.Popen(terminal, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        time.sleep(1)
        watcher = java_under(screen.pid)
    readings = []
    for _ in range(int(seconds) - 6):
        time.sleep(1)
        readings.append((usage(recorder)[0], *(usage(watcher) if watcher else (0.0, 0.0))))
    steps = int(job.communicate()[0])
    if screen:
        screen.wait()
    query = f"SELECT {200 * steps} - count(end_ns) FROM gpu_ops WHERE kind = 'kernel'"
    lost = int(subprocess.check_output([WARPLINE, "sql", "--format", "csv", trace, query], text=True).split()[-1])
    early, late = readings[: len(readings) // 2], readings[len(readings) // 2 :]
    recorder_cores, watcher_cores = ((late[-1][i] - late[0][i]) / (len(late) - 1) for i in (0, 1))
    return Run(steps, lost, recorder_cores, watcher_cores, max(r[2] for r in early), max(r[2] for r in late))


def main() -> None:
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 120
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 3
    runs: dict[str, list[Run]] = {"unwatched": [], "metrics": [], "live": []}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(rounds):
            for contender, own in runs.items():
                own.append(run(contender, seconds, Path(folder)))
    unwatched = statistics.median(one.steps for one in runs["unwatched"])
    print(f"{200 * unwatched / seconds:,.0f} kernels a second. Cores are those of a run's second half.")
    for contender, own in runs.items():
        steps, _, recorder, watcher, early, late = (statistics.median(column) for column in zip(*own))
        print(
            f"{contender:10} step time {unwatched / steps:.2f}x, {sum(one.lost for one in own)} kernels lost,"
            f" recorder {recorder:.3f} cores, watcher {watcher:.3f} cores and {early:.0f} then {late:.0f} MB"
        )


if __name__ == "__main__":
    main()
