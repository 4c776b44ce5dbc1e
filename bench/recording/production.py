"""The groups of run.py for a recording that is left on: cost, graphs, estimates, switches, attach and triggers.

EFFORT=0.2 takes a fifth of the rounds. KEEP may name a folder for the traces of the last four.
"""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Sequence

from turns import BARE, HERE, Contender, Worker, build, build_floor, paired_ratio, query, rows_of, warpline

EFFORT = float(os.environ.get("EFFORT", "1"))
TORCH_WORKER = [sys.executable, str(HERE / "torch_worker.py")]
STEPS = str(HERE.parent.parent / "workloads/production/steps.py")
MODES = (["--standby"], ["--duty", "1%"], ["--duty", "5%"])
# Windows of three steps, the shortest there are. They switch most often, and a few hundred steps hold whole blocks.
SHORTEST_WINDOWS = {"WARPLINE_JAVA_OPTIONS": "-Dwarpline.maxWindowNs=1"}


def with_shortest_windows(flags: Sequence[str]) -> Contender:
    contender = warpline(*flags)
    contender.variables.update(SHORTEST_WINDOWS)
    return contender


def start_all(contenders: Sequence[Contender], program: Sequence[str], folder: Path) -> "list[Worker]":
    os.environ["WORKER_CORES"] = " ".join(map(str, sorted(os.sched_getaffinity(0))[-4::2]))
    workers = [Worker(each, program, folder / f"worker-{number}") for number, each in enumerate(contenders)]
    for worker in workers:
        worker.do("ready")
    return workers


def end_all(workers: Sequence[Worker]) -> None:
    for worker in workers:
        worker.send("end")
    for worker in workers:
        if worker.process.wait() != 0:
            print(f"{worker.name} failed: {(worker.folder / 'log').read_text(errors='replace')[-600:]}")


def warm_up(workers: Sequence[Worker], work: str, seconds: float) -> None:
    """For as long as a recorder takes to find the new loop, which is eight steps at least."""
    with ThreadPoolExecutor(len(workers)) as pool:
        list(pool.map(lambda worker: worker.do(work), workers))
    end, rounds = time.monotonic() + seconds, 1
    while rounds < 8 or time.monotonic() < end:
        rounds += 1
        for worker in workers:
            worker.do(work)


def take_turns(workers: Sequence[Worker], work: str, rounds: int) -> None:
    """A median tells what the untraced steps cost. Only the sum has the windows in it."""
    seconds: dict[Worker, list[float]] = defaultdict(list)
    for _ in range(max(5, round(rounds * EFFORT))):
        for worker in random.sample(workers, len(workers)):
            seconds[worker].append(worker.do(work) or float("nan"))
    bare = [statistics.mean(turn) for turn in zip(*(seconds[each] for each in workers if each.name == BARE.name))]
    print(f"\n{work}: {1000 * statistics.mean(bare):.2f} ms bare, {len(bare)} turns of each process")
    for name in dict.fromkeys(worker.name for worker in workers):
        copies = [seconds[worker] for worker in workers if worker.name == name]
        whole = statistics.mean(sum(times) / sum(bare) for times in copies)
        medians = [paired_ratio(times, bare)[1] for times in copies]
        print(f"  {name:24} in all {whole:.3f}x; median of each process", *(f"{x:.3f}" for x in medians), flush=True)


def cost(folder: Path) -> None:
    """Three processes of each, since two differ by more than is measured here. Their turns make one block at 1%."""
    workers = start_all([BARE, *map(with_shortest_windows, MODES)] * 3, TORCH_WORKER, folder)
    # A loop gives way at once to a module's, but to another module's only after as long as it has run, up to 5 s.
    for work, rounds, seconds in (("500 adds", 300, 1), ("one ResNet-50 step", 100, 1), ("two tokens", 150, 6)):
        warm_up(workers, work, seconds if EFFORT >= 1 else 1)
        take_turns(workers, work, rounds)
    end_all(workers)
    for worker in workers[2:4]:
        traced = "SELECT mark, round(100 * avg((tracing <> 'off')::INT), 1) FROM clock_steps GROUP BY mark"
        print(
            f"{worker.name} traced:",
            *(f"{share}% of {mark}" for mark, share in rows_of("sql", worker.folder / "trace", traced)),
            sep="  ",
        )


def graphs(folder: Path) -> None:
    """A graph of 1,000 kernels, beside a client of CUPTI that only counts, on the same schedules."""
    client = build_floor(folder)
    floors = [
        Contender(f"CUPTI alone, {name}", (), {"CUDA_INJECTION64_PATH": client, "FLOOR_BLOCK": str(block)})
        for name, block in (("off", 0), ("1%", 300), ("5%", 60))
    ]
    contenders = [BARE, *floors, *map(with_shortest_windows, MODES)] * 2
    workers = start_all(contenders, [build(folder, "launch_worker.cu"), "graph"], folder)
    warm_up(workers, "10 replays", 1)
    take_turns(workers, "10 replays", 90)
    end_all(workers)


def estimates(folder: Path) -> None:
    """Two minutes of ResNet-50 at 5%. A full trace and a bare run take a few steps in between."""
    work, long_turn, short_turn = "one ResNet-50 step", 40, 3
    workers = sampled, full, bare = start_all([warpline("--duty", "5%"), warpline(), BARE], TORCH_WORKER, folder)
    seconds: dict[Worker, list[float]] = defaultdict(list)
    while sum(seconds[sampled]) < 120 * EFFORT:
        for worker in workers:
            seconds[worker] += [worker.do(work) or 0 for _ in range(long_turn if worker is sampled else short_turn)]
    end_all(workers)
    weight = len(seconds[sampled]) / len(seconds[full])
    for report, name, total in (("kernels", "name", "total_ns"), ("lines", "location", "gpu_ns")):
        truth = {row[name]: float(row[total]) for row in report_of(report, full.folder / "trace") if float(row[total])}
        guess = {row[name]: float(row[total]) for row in report_of(report, sampled.folder / "trace")}
        top = sorted(truth, key=truth.__getitem__, reverse=True)[:10]
        print(
            f"top {report}, off by %:",
            *(f"{100 * (guess.get(each, 0) / weight / truth[each] - 1):+.1f}" for each in top),
        )
    summary = " ".join(subprocess.check_output(["warpline", "report", sampled.folder / "trace"], text=True).split())
    print(*re.findall(r"With 95% confidence.*?more within ±[\d.]+%|tracing cost .*?as long\)", summary), sep="\n")
    low, middle, high = paired_ratio(seconds[full], seconds[bare])
    print(f"A fully traced step takes {middle:.3f}x a bare one ({low:.3f} to {high:.3f}).")
    keep(sampled.folder / "trace", "estimates")


def report_of(name: str, trace: Path) -> "list[dict[str, str]]":
    return list(json.loads(subprocess.check_output(["warpline", "report", name, trace, "--format", "json"])))


def keep(trace: Path, name: str) -> None:
    if "KEEP" in os.environ:
        shutil.copytree(trace, Path(os.environ["KEEP"]) / f"{name}.warpline", dirs_exist_ok=True)


def command_for(mode: str) -> "list[str]":
    ranks = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    return [sys.executable, *(ranks if mode.startswith("nccl") else []), STEPS, mode]


def run(folder: Path, mode: str, *flags: str) -> "subprocess.CompletedProcess[str]":
    recorder = ["warpline", "-q", "-o", f"{mode}.warpline", *flags] if flags else []
    variables = {**os.environ, **SHORTEST_WINDOWS}
    return subprocess.run(recorder + command_for(mode), cwd=folder, env=variables, text=True, capture_output=True)


SWITCHED = """
SELECT (SELECT 2 * count(*) FROM tracing_spans WHERE traced), (SELECT mode(mark) FROM clock_steps), count(end_ns),
       round(100 * avg((stack_id IN (SELECT stack_id FROM stacks WHERE NOT library))::INT)),
       round(100 * avg((operator_id IS NOT NULL)::INT)),
       -- The kernels of one launch of these graphs run one after another.
       (SELECT count(*) FROM (SELECT call_id FROM gpu_ops WHERE graph_node IS NOT NULL GROUP BY call_id
                              HAVING sum(end_ns - start_ns) > 1.5 * (max(end_ns) - min(start_ns)))),
       (SELECT coalesce(string_agg(cause || ' ' || count), 'nothing') FROM losses)
FROM gpu_ops WHERE kind = 'kernel'"""


def switches(folder: Path) -> None:
    """All side by side, since no time is measured."""

    def check(mode: str) -> None:
        with ThreadPoolExecutor() as pool:
            bare, traced = pool.map(lambda flags: run(folder, mode, *flags), ((), ("--duty", "50%")))
        results = [sorted(re.findall(r"result \w+", each.stdout)) for each in (bare, traced)]
        if bare.returncode or traced.returncode or not results[0]:
            print(
                f"{mode} FAILED, {bare.returncode} bare and {traced.returncode} traced:",
                (bare.stderr + traced.stderr)[-1500:],
                flush=True,
            )
            return
        keep(folder / f"{mode}.warpline", mode)
        count, mark, kernels, on_lines, with_operators, wrong, lost = query(folder / f"{mode}.warpline", SWITCHED)
        print(
            f"{mode:8} {'same results' if results[0] == results[1] else 'RESULTS DIFFER'}; {count} switches at {mark};"
            f" {kernels} kernels, {on_lines}% on a line and {with_operators}% with an operator;"
            f" {wrong} replays with wrong times; lost {lost}",
            flush=True,
        )

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(check, ("threads", "queued", "graphs", "profiler", "compiled", "nccl")))


def attach(folder: Path) -> None:
    """Twice, to a job whose graph was captured long before."""
    command = ["warpline", "-q", "-o", "job.warpline", "--standby", *command_for("replaying")]
    job = subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert job.stdout and job.stdout.readline()
    for name in ("first", "second"):
        trace = folder / f"{name}.warpline"
        subprocess.run(["warpline", "attach", "-q", "--duration=500ms", "-o", trace, str(job.pid)], check=True)
        _, mark, kernels, on_lines, with_operators, wrong, lost = query(trace, SWITCHED)
        lines = [row["location"].rpartition("/")[2] for row in report_of("lines", trace) if float(row["gpu_ns"])]
        print(
            f"attach   {kernels} kernels at {mark}, {on_lines}% on {lines},"
            f" {with_operators}% with an operator;"
            f" {wrong} replays with wrong times; lost {lost}",
            flush=True,
        )
        keep(trace, name)
    job.communicate()


def triggers(folder: Path) -> None:
    stall = ("--trigger", "stall", "--stall-after", "2s")
    cases = (("spell", "--trigger", "slow-step"), ("hang", *stall), ("nccl-hang", "--duty", "1%", *stall))

    def check(case: "tuple[str, ...]") -> None:
        ended = run(folder, *case)
        alerts = [path.read_text() for path in sorted(folder.glob(f"{case[0]}.warpline/triggers/*/alert.txt"))]
        told = [
            line for line in (alerts or ["NO ALERT"])[-1].splitlines() if not line.startswith((" ", "`", "Its trace"))
        ]
        print(f"{case[0]:8} status {ended.returncode}, {len(alerts)} alerts:", *told[:5], sep="\n    ", flush=True)
        keep(folder / f"{case[0]}.warpline", case[0])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(check, cases))


GROUPS = (cost, graphs, estimates, switches, attach, triggers)
