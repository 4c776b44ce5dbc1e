"""PyTorch loops for recordings that switch on and off: `steps.py MODE`, where MODES lists the modes.

Each prints a digest of its result. Those named nccl run under torchrun, with ranks that share one GPU.
"""

import hashlib
import os
import select
import sys
import threading
import time
from typing import Callable

import torch
import torch.distributed as dist

STEPS = 3500
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
CYCLES_A_SECOND = 1_700_000_000

torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.Tanh(), torch.nn.Linear(256, 256)).to(DEVICE)
state = torch.randn(64, 256, device=DEVICE)
torch.set_grad_enabled(False)


def advance(network: Callable[[torch.Tensor], torch.Tensor] = model) -> None:
    """Chaotic, so that any step that went wrong shows in the end."""
    change = network(state)
    state.copy_(torch.sin(3 * (state + change)))


def repeat(step: Callable[[], object], count: int = STEPS) -> None:
    for _ in range(count):
        step()
        time.sleep(0.0003)


def repeat_for(seconds: float, step: Callable[[], object]) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        step()
        state.sum().item()


def threads() -> None:
    counts = torch.zeros(4, 1024, device=DEVICE)
    counts.sum().item()

    def count_up(row: torch.Tensor) -> None:
        with torch.cuda.stream(torch.cuda.Stream() if DEVICE == "cuda" else None):
            repeat(lambda: [row.add_(1) for _ in range(5)])
            row.sum().item()

    others = [threading.Thread(target=count_up, args=(row,)) for row in counts]
    for thread in others:
        thread.start()
    repeat(advance)
    for thread in others:
        thread.join()
    state.add_(counts.sum() / STEPS)


def queued() -> None:
    """The host runs far ahead, so each window closes while its work is still queued."""
    square = torch.ones(1536, 1536, device=DEVICE)
    for _ in range(STEPS):
        advance()
        for _ in range(4):
            square @ square


def captured() -> "torch.cuda.CUDAGraph":
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        advance(model.forward)
    return graph


def graphs() -> None:
    advance()
    for _ in range(4):
        repeat(captured().replay, STEPS // 3)


def replaying() -> None:
    """Until its input ends."""
    advance()
    graph = captured()
    print("replaying", flush=True)
    while not select.select([sys.stdin], [], [], 0)[0]:
        repeat(graph.replay, 10)


def profiler() -> None:
    """The program's own profiler must see all of its steps."""
    repeat(advance, STEPS // 2)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as own:
        repeat(advance, 50)
        torch.cuda.synchronize()
    print("result", sum(event.device_type == torch.autograd.DeviceType.CUDA for event in own.events()))
    repeat(advance, STEPS // 2)


def compiled() -> None:
    fast = torch.compile(model, mode="reduce-overhead")
    repeat(lambda: advance(fast))


def spell() -> None:
    repeat_for(3, advance)
    repeat_for(4, lambda: (advance(), torch.cuda._sleep(CYCLES_A_SECOND // 10)))


def hang() -> None:
    repeat_for(1, advance)
    torch.cuda._sleep(4 * CYCLES_A_SECOND)
    torch.cuda.synchronize()


def nccl(late_seconds: float = 0) -> None:
    rank = int(os.environ["RANK"])
    # NCCL lets ranks share a GPU if it takes them for different hosts.
    os.environ.update(NCCL_HOSTID=f"host{rank}", NCCL_SOCKET_IFNAME="lo")
    os.environ.update(NCCL_IB_DISABLE="1", NCCL_P2P_DISABLE="1", NCCL_SHM_DISABLE="1")
    dist.init_process_group("nccl" if DEVICE == "cuda" else "gloo")
    # Ranks that share a GPU wait for each other's time slices, so only some steps have a collective.
    for _ in range(5 if late_seconds else STEPS // 40):
        repeat(advance, 20)
        dist.all_reduce(state)
    time.sleep(late_seconds * rank)
    dist.all_reduce(state)
    state.sum().item()
    dist.destroy_process_group()


MODES: "dict[str, Callable[[], None]]" = {
    **{mode.__name__: mode for mode in (threads, queued, graphs, replaying, profiler, compiled, spell, hang, nccl)},
    "nccl-hang": lambda: nccl(5),
}
MODES[sys.argv[1]]()
# One write, since ranks end together and share the stream.
sys.stdout.write(f"result {hashlib.sha256(str(state.tolist()).encode()).hexdigest()[:16]}\n")
