"""Data-parallel training under torchrun: `train.py gloo|nccl [KINETO_FOLDER]`. The last rank is slowed on purpose."""

import contextlib
import sys
import time

import torch
import torch.distributed as dist

device = "cuda" if torch.cuda.is_available() else "cpu"
dist.init_process_group(sys.argv[1])
rank, size = dist.get_rank(), dist.get_world_size()
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(256, 256).to(device))
inputs = torch.ones(64, 256, device=device)
profiler = torch.profiler.profile() if len(sys.argv) > 2 else None
with profiler or contextlib.nullcontext():
    for _ in range(6):
        if rank == size - 1:
            with torch.profiler.record_function("load_batch"):
                time.sleep(0.1)  # LATE
        model(inputs).sum().backward()
    dist.all_reduce(inputs)  # SUM
    if sys.argv[1] == "nccl":
        gathered = torch.empty(size * 64, 256, device=device)
        dist.all_gather_into_tensor(gathered, inputs)
        dist.reduce_scatter_tensor(inputs, gathered)
        dist.broadcast(inputs, 0)
        dist.all_to_all_single(torch.empty_like(inputs), inputs)
    print(f"rank {rank} sum {inputs.sum().item():.0f}")
if profiler:
    profiler.export_chrome_trace(f"{sys.argv[2]}/rank-{rank}.json.gz")
dist.destroy_process_group()
