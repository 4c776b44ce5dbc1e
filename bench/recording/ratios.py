"""Small costs on a GPU, as ratios to bare runs in the same rounds, and a profile of where the added time goes.

Processes of one kind differ by more than their turns do, so the intervals come from how the processes differ.
COPIES sets how many there are of each kind, and EFFORT=0.2 takes a fifth of the time.
"""

import json
import math
import os
import statistics
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Mapping, Sequence

from turns import BARE, HERE, Contender, Turns, Worker, all_do, build, by_name, start_all, take_turns

EFFORT = float(os.environ.get("EFFORT", "1"))
TORCH_WORKER = [sys.executable, str(HERE / "torch_worker.py")]
ADDS, RESNET, TOKENS = "500 adds", "one ResNet-50 step", "two tokens"
# No traced turn takes so many times a usual one. A single stall of the host would outweigh all that is measured.
STALL = 3
MIN_SHOWN_SHARE = 0.001


def start_alike(contenders: Sequence[Contender], program: Sequence[str], folder: Path, copies: int) -> "list[Worker]":
    """All take their turns on the same two cores, and hash Python's strings alike."""
    os.environ["WORKER_CORES"] = " ".join(map(str, sorted(os.sched_getaffinity(0))[-4::2]))
    os.environ["PYTHONHASHSEED"] = "0"
    os.environ["NATIVE_STACKS"] = build(folder, "native_stacks.c", "-shared", "-fPIC")
    return start_all(contenders, program, folder, int(os.environ.get("COPIES", copies)))


@contextmanager
def surviving_errors() -> Iterator[None]:
    """For one part of a group, so that the others still run."""
    try:
        yield
    except Exception:
        traceback.print_exc()


def interquartile_mean(values: Sequence[float]) -> float:
    quarter = len(values) // 4
    return statistics.mean(sorted(values)[quarter : len(values) - quarter])


def round_ratios(turns: Turns) -> Turns:
    """Each turn over the usual one of its round, which takes out the host's drift."""
    usual = [interquartile_mean(times) for times in zip(*turns.values())]
    return {worker: [one / other for one, other in zip(times, usual)] for worker, times in turns.items()}


def median_ratios(turns: Turns) -> "dict[Worker, float]":
    return {worker: statistics.median(ratios) for worker, ratios in round_ratios(turns).items()}


def against_bare(values: Mapping[Worker, float]) -> "dict[str, tuple[float, float]]":
    """Each kind's mean over the bare kind's, and half the width of its 95% interval."""
    kinds = by_name(values)
    bare = kinds[BARE.name]

    def reach(own: "list[float]") -> float:
        if min(len(own), len(bare)) < 2:
            return math.nan
        students_t = 1.96 + 3 / (len(own) + len(bare) - 2)
        return students_t * math.sqrt(sum(statistics.variance(each) / len(each) for each in (own, bare)))

    return {name: (statistics.mean(own) / statistics.mean(bare), reach(own)) for name, own in kinds.items()}


def print_ratios(title: str, turns: Turns) -> "dict[str, float]":
    """Under a duty cycle the median is an untraced turn's, and only the mean has the windows in it. Returns medians."""
    ratios, each_median = round_ratios(turns), median_ratios(turns)
    unit = statistics.mean(by_name(each_median)[BARE.name])
    bare = by_name(turns)[BARE.name]
    medians = against_bare(each_median)
    means = against_bare({worker: statistics.mean(min(x, STALL) for x in each) for worker, each in ratios.items()})
    bare_ms = 1000 * statistics.mean(map(statistics.median, bare))
    print(f"\n{title}: {bare_ms:.2f} ms bare, {len(bare[0])} rounds")
    print(f"  {'':36} {'mean':13} {'median':13} added ms  stalls  each process's median")
    for name, copies in by_name(ratios).items():
        print(
            f"  {name:36}",
            *(f"{ratio:.3f} ±{reach:.3f} " for ratio, reach in (means[name], medians[name])),
            f"{bare_ms * (medians[name][0] - 1):+8.2f} {sum(x > STALL for each in copies for x in each):7} ",
            *(f"{x / unit:.3f}" for x in by_name(each_median)[name]),
        )
    return {name: ratio for name, (ratio, _) in medians.items()}


def print_profile(workers: Sequence[Worker], work: str, seconds: float) -> None:
    """The launching threads' CPU time. Shares within a column are free of the luck of its process."""
    turns = take_turns(workers, f"profile {work}", seconds=seconds * EFFORT)
    all_do(workers, "write profile")
    profiles = [
        {place: ns / 1e6 / len(times) for place, ns in json.loads((worker.folder / "profile.json").read_text()).items()}
        for worker, times in turns.items()
    ]
    totals = [sum(ms for place, ms in each.items() if ":" not in place) for each in profiles]
    print(f"\nProfile of {work}, in CPU ms a turn:", *(f"({n}) {each.name}" for n, each in enumerate(turns, 1)))
    print(f"  {'':32}", *(f"{f'({n})':>7}" for n in range(1, len(turns) + 1)))
    for place in sorted(set().union(*profiles)):
        if any(each.get(place, 0) > MIN_SHOWN_SHARE * total for each, total in zip(profiles, totals)):
            print(f"  {place[:32]:32}", *(f"{each.get(place, 0):7.3f}" for each in profiles))
    print(f"  {'all':32}", *(f"{total:7.3f}" for total in totals))


def print_profiles(workers: Sequence[Worker], seconds: float) -> None:
    """After all that is timed, since a profile's signals could harm a worker."""
    for work in (ADDS, RESNET, TOKENS):
        with surviving_errors():
            print_profile(workers, work, seconds)
