"""A worker's side of native_stacks.c: its CPU time by library, and in Warpline's agent by source file."""

import bisect
import ctypes
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from typing import Callable, Sequence

AGENT = "libwarpline"

library = ctypes.CDLL(os.environ["NATIVE_STACKS"]) if "NATIVE_STACKS" in os.environ else None


def sample(threads: Sequence[int], work: Callable[[], object]) -> None:
    assert library
    for thread in threads:
        library.start_sampling(thread)
    work()
    library.stop_sampling()


def take_profile() -> "Counter[str]":
    """Nanoseconds since the last call."""
    assert library
    maps = [line.split() for line in Path("/proc/self/maps").read_text().splitlines()]
    starts = [int(fields[0].partition("-")[0], 16) for fields in maps]
    paths = [fields[5] if len(fields) > 5 else "generated code" for fields in maps]
    names = [os.path.basename(path).partition(".so")[0] for path in paths]
    count = ctypes.c_int.in_dll(library, "sample_count")
    profile: Counter[str] = Counter()
    in_agent: Counter[int] = Counter()
    for nanoseconds, address in (ctypes.c_uint64 * 2 * count.value).in_dll(library, "samples"):
        name = names[bisect.bisect(starts, address) - 1]
        profile[name] += nanoseconds
        if name == AGENT:
            in_agent[address - starts[names.index(AGENT)]] += nanoseconds
    count.value = 0
    if in_agent and shutil.which("addr2line"):
        lines = subprocess.check_output(["addr2line", "-se", paths[names.index(AGENT)], *map(hex, in_agent)], text=True)
        for line, nanoseconds in zip(lines.splitlines(), in_agent.values()):
            profile[f"{AGENT}: {line.partition(':')[0]}"] += nanoseconds
    return profile
