"""The groups of run.py for a recording that is left on: cost, graphs, estimates, switches, attach and triggers."""

import json
import os
import re
import signal
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Mapping, Sequence

from ratios import (
    ADDS,
    EFFORT,
    RESNET,
    TOKENS,
    TORCH_WORKER,
    against_bare,
    median_ratios,
    print_profiles,
    print_ratios,
    start_alike,
    surviving_errors,
)
from turns import (
    BARE,
    HERE,
    Contender,
    Turns,
    Worker,
    all_do,
    build,
    build_floor,
    by_name,
    end_all,
    keep,
    paired_ratio,
    query,
    take_turns,
    warpline,
)

STEPS = str(HERE.parent.parent / "workloads/production/steps.py")
MODES = (["--standby"], ["--duty", "1%"], ["--duty", "5%"])
# Windows of three steps, the shortest there are. They switch most often, and a few hundred steps hold whole blocks.
SHORTEST_WINDOWS = {"WARPLINE_JAVA_OPTIONS": "-Dwarpline.maxWindowNs=1"}


def with_shortest_windows(flags: Sequence[str]) -> Contender:
    contender = warpline(*flags)
    contender.variables.update(SHORTEST_WINDOWS)
    return contender


def warm_up(workers: Sequence[Worker], work: str, seconds: float, attached: Sequence[Worker] = ()) -> None:
    """For as long as a recorder takes to find the new loop. Those that are attached to have a window meanwhile."""
    all_do(workers, f"anywhere {work}")
    command = ["warpline", "attach", "-q", "-f", "--duration=3s", "-o", "attached"]
    attaching = [subprocess.Popen([*command, str(worker.process.pid)], cwd=worker.folder) for worker in attached]
    take_turns(workers, work, 8, seconds)
    while any(each.poll() is None for each in attaching):
        take_turns(workers, work, 1)


def named(workers: Sequence[Worker], *words: str) -> "list[Worker]":
    return [worker for worker in workers if not worker.has_failed and any(word in worker.name for word in words)]


def floor(client: str, name: str, block: int) -> Contender:
    return Contender(f"CUPTI alone, {name}", (), {"CUDA_INJECTION64_PATH": client, "FLOOR_BLOCK": str(block)})


def cost(folder: Path) -> None:
    contenders = [BARE, floor(build_floor(folder), "off", 0), *map(with_shortest_windows, MODES)]
    workers = start_alike(contenders, TORCH_WORKER, folder, copies=5)
    before: dict[str, Turns] = {}
    spans: dict[str, tuple[int, int]] = {}
    # A loop gives way at once to a module's, but to another module's only after four steps and up to 5 s.
    for work, finding, seconds in ((ADDS, 1, 10), (RESNET, 1, 25), (TOKENS, 10, 20)):
        with surviving_errors():
            # A job of any length has learnt its shapes, and has whatever a window leaves behind.
            warm_up(workers, work, finding, attached=named(workers, "--duty"))
            start = time.monotonic_ns()
            before[work] = take_turns(workers, work, seconds=seconds * EFFORT)
            spans[work] = (start, time.monotonic_ns())
            print_ratios(work, before[work])
    with surviving_errors():
        print_lasting_cost(named(workers, BARE.name, "CUPTI", "--standby"), before)
    with surviving_errors():
        print_recorders_cost(named(workers, BARE.name)[0], named(workers, "warpline"))
    print_profiles(workers[: len(contenders)], 5)
    end_all(workers)
    print_traced_shares(named(workers, "--duty"), spans)
    keep(workers[len(contenders) - 1].folder / "trace", "cost.warpline")


def print_lasting_cost(workers: Sequence[Worker], before: Mapping[str, Turns]) -> None:
    """Gives one window to those that have had none. Each is compared with itself, which takes out its luck."""
    all_do(named(workers, "CUPTI"), "open a window")
    warm_up(workers, TOKENS, 0, attached=named(workers, "--standby"))
    all_do(named(workers, "CUPTI"), "close the window")
    print("\nThe median turn after one window, over the same process's before it")
    for work, seconds in ((TOKENS, 9), (ADDS, 6)):
        earlier = median_ratios(before[work])
        later = median_ratios(take_turns(workers, work, seconds=seconds * EFFORT))
        for name, (ratio, reach) in against_bare({each: later[each] / earlier[each] for each in later}).items():
            print(f"  {work:12} {name:24} {ratio:.3f} ±{reach:.3f}")


def print_recorders_cost(bare: Worker, recorded: Sequence[Worker]) -> None:
    """What recorders do to the whole device or host, as by reading NVML, slows the bare turns too, and so is hidden."""
    recorders = [worker.children()["java"] for worker in recorded]
    seconds: dict[int, list[float]] = {signal.SIGSTOP: [], signal.SIGCONT: []}
    try:
        for sent in list(seconds) * max(3, round(15 * EFFORT)):
            for pid in recorders:
                os.kill(pid, sent)
            seconds[sent].append(statistics.mean(take_turns([bare], ADDS, seconds=0.2)[bare]))
    finally:
        for pid in recorders:
            os.kill(pid, signal.SIGCONT)
    low, middle, high = paired_ratio(seconds[signal.SIGCONT], seconds[signal.SIGSTOP])
    print(f"\nBeside {len(recorders)} recorders, bare adds take {middle:.3f}x ({low:.3f} to {high:.3f})")


def print_traced_shares(workers: Sequence[Worker], spans: Mapping[str, "tuple[int, int]"]) -> None:
    """So few turns hold a whole number of windows, which can be more or fewer than are due."""
    shares = ", ".join(
        f"coalesce(avg((tracing <> 'off')::INT) FILTER (start_ns BETWEEN {start} AND {end}), 'nan'::DOUBLE)"
        for start, end in spans.values()
    )
    with ThreadPoolExecutor() as pool:
        rows = pool.map(lambda worker: query(worker.folder / "trace", f"SELECT {shares} FROM clock_steps"), workers)
    for name, copies in by_name(dict(zip(workers, rows))).items():
        means = (statistics.mean(map(float, column)) for column in zip(*copies))
        print(f"{name} traced", ", ".join(f"{mean:.1%} of {work}" for mean, work in zip(means, spans)))


def graphs(folder: Path) -> None:
    """A graph of 1,000 kernels, beside a client of CUPTI that only counts, on the same schedules."""
    client, work = build_floor(folder), "10 replays"
    floors = [floor(client, name, block) for name, block in (("off", 0), ("1%", 300), ("5%", 60))]
    program = [build(folder, "launch_worker.cu"), "graph"]
    workers = start_alike([BARE, *floors, *map(with_shortest_windows, MODES)], program, folder, copies=3)
    warm_up(workers, work, 1)
    start = time.monotonic_ns()
    print_ratios(work, take_turns(workers, work, seconds=16 * EFFORT))
    spans = {work: (start, time.monotonic_ns())}
    end_all(workers)
    print_traced_shares(named(workers, "--duty"), spans)


def estimates(folder: Path) -> None:
    """Two minutes of ResNet-50 at 5%. A full trace and a bare run take a few steps in between."""
    long_turn, short_turn = 40, 2
    workers = start_alike([warpline("--duty", "5%"), warpline(), BARE], TORCH_WORKER, folder, copies=1)
    sampled, full, bare = workers[:3]
    all_do(workers, f"anywhere {RESNET}")
    seconds: dict[Worker, list[float]] = defaultdict(list)
    end = time.monotonic() + 120 * EFFORT
    while time.monotonic() < end and not sampled.has_failed:
        for worker, steps in ((sampled, long_turn), (full, short_turn), (bare, short_turn)):
            seconds[worker] += [worker.do(RESNET) or 0 for _ in range(steps)]
    end_all(workers)
    keep(sampled.folder / "trace", "estimates.warpline")
    low, middle, high = paired_ratio(seconds[full], seconds[bare])
    print(f"A fully traced step takes {middle:.3f}x a bare one ({low:.3f} to {high:.3f}).")
    weight = (len(seconds[sampled]) + 1) / (len(seconds[full]) + 1)
    for report, name, total in (("kernels", "name", "total_ns"), ("lines", "location", "gpu_ns")):
        truth, guess = (
            {
                row[name]: float(row[total] or 0)
                for row in report_of(report, each.folder / "trace", "--mine=torchvision")
            }
            for each in (full, sampled)
        )
        # The bounds are for those with 1% or more. That leaves out the set-up, which `weight` would multiply.
        heavy = [each for each in truth if truth[each] >= sum(truth.values()) / 100]
        top = sorted(heavy, key=truth.__getitem__, reverse=True)[:10]
        print(
            f"top {report}, off by %:",
            *(f"{100 * (guess.get(each, 0) / weight / truth[each] - 1):+.1f}" for each in top),
        )
    summary = " ".join(subprocess.check_output(["warpline", "report", sampled.folder / "trace"], text=True).split())
    print(*re.findall(r"With 95% confidence.*?more within ±[\d.]+%|tracing cost .*?as long\)", summary), sep="\n")


def report_of(name: str, trace: Path, *flags: str) -> "list[dict[str, str]]":
    return list(json.loads(subprocess.check_output(["warpline", "report", name, trace, *flags, "--format", "json"])))


def command_for(mode: str) -> "list[str]":
    ranks = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    return [sys.executable, *(ranks if mode.startswith("nccl") else []), STEPS, mode]


def run(folder: Path, mode: str, *flags: str) -> "subprocess.CompletedProcess[str]":
    recorder = ["warpline", "-q", "-o", f"{mode}.warpline", *flags] if flags else []
    variables = {**os.environ, **SHORTEST_WINDOWS, "PYTHONFAULTHANDLER": "1"}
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
        keep(folder / f"{mode}.warpline", f"{mode}.warpline")
        count, mark, kernels, on_lines, with_operators, wrong, lost = query(folder / f"{mode}.warpline", SWITCHED)
        verdict = "same results" if results[0] == results[1] else f"RESULTS DIFFER: {results}"
        print(
            f"{mode:8} {verdict}; {count} switches at {mark};"
            f" {kernels} kernels, {on_lines}% on a line and {with_operators}% with an operator;"
            f" {wrong} replays with wrong times; lost {lost}",
            flush=True,
        )

    with ThreadPoolExecutor(8) as pool:
        loading = pool.submit(switch_while_loading, folder)
        list(pool.map(check, ("threads", "queued", "graphs", "profiler", "compiled", "nccl")))
        loading.result()


def switch_while_loading(folder: Path) -> None:
    """A model's first step is long, so the agent's own thread switches while libraries and kernels are being loaded."""
    workers = start_alike([with_shortest_windows(["--duty", "50%"])], TORCH_WORKER, folder, copies=4)
    warm_up(workers, ADDS, 1)
    for work in (RESNET, TOKENS, ADDS):
        for _ in range(10):
            all_do(workers, f"anywhere {work}")
    end_all(workers)
    for worker in named(workers, "warpline"):
        count, _, kernels, *_, lost = query(worker.folder / "trace", SWITCHED)
        print(f"loading  ended normally; {count} switches; {kernels} kernels; lost {lost}")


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
        keep(trace, trace.name)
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
        keep(folder / f"{case[0]}.warpline", f"{case[0]}.warpline")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(check, cases))


GROUPS = (cost, graphs, estimates, switches, attach, triggers)
