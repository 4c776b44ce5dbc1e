"""Records two parts of a process that has already used CUDA. It needs a GPU."""

import time

import torch
import warpline


def time_per_launch() -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(5000):
        x.add_(1)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / 5000 * 1e6


x = torch.zeros(1024, device="cuda")
print(f"before: {min(time_per_launch() for _ in range(5)):.2f} µs a launch")
for launches in (300, 500):
    x.mul_(1)
    with warpline.record() as run, warpline.range("part"):
        for _ in range(launches):
            x.add_(1)
    kernels = run.sql("SELECT count(end_ns) AS n FROM gpu_ops WHERE kind = 'kernel'")[0]["n"]
    busiest = max(run.report("lines"), key=lambda row: row["launches"])
    print(run.text())
    assert kernels == busiest["launches"] == launches, (kernels, busiest)
    assert busiest["source"] == "x.add_(1)", busiest
    assert not run.sql("FROM losses")
print(f"after: {min(time_per_launch() for _ in range(5)):.2f} µs a launch")

model = torch.nn.Sequential(torch.nn.Linear(1024, 64), torch.nn.ReLU()).cuda()
for _ in range(2):
    with warpline.record(layers=True) as run:
        model(x).sum().backward()
    linear = next(row for row in run.report("layers") if row["type"] == "Linear")
    assert linear["forward_launches"] and linear["backward_launches"], linear

try:
    warpline.configure(launch_blocking=True)
except warpline.WarplineError as error:
    print("refused:", error)
else:
    raise AssertionError("configure did not see that CUDA had started")
with torch.profiler.profile() as profile:
    x.add_(1)
    torch.cuda.synchronize()
print("torch.profiler afterwards saw", sum(e.device_type.name == "CUDA" for e in profile.events()), "kernel")
