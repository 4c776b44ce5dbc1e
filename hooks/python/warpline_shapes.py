"""Shows the agent where PyTorch keeps an operator's inputs, and which methods launch Triton's kernels."""

from __future__ import annotations

import sys

import warpline_imports
import warpline_layers as layers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# By module, the class whose `run` launches a kernel.
KERNEL_CLASSES = {
    "triton.runtime.jit": "JITFunction",
    "torch._inductor.runtime.triton_heuristics": "CachingAutotuner",
    "torch._inductor.triton_heuristics": "CachingAutotuner",
}


def _version() -> str:
    return str(getattr(sys.modules.get("torch.version"), "__version__", "of an unknown version"))


def is_known_version() -> bool:
    """The agent knows how this major version lays out its observers and nodes."""
    return _version().startswith("2.")


def _probe(torch: Any) -> None:
    if not layers.attach() or not layers.agent.warpline_operators_wanted():
        return
    try:
        if is_known_version():
            with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
                tensor = torch.empty_strided((3, 5), (11, 2), dtype=torch.bfloat16, device="cpu")
                if layers.agent.warpline_operators_probe(tensor, tensor._cdata, torch.nn.Parameter):
                    tensor.expand(3, 5)
    except Exception:  # The agent says what it could not learn.
        return
    finally:
        layers.agent.warpline_operators_start(_version().encode())


def _watch_kernels(module: Any) -> None:
    owner: Any = getattr(module, KERNEL_CLASSES[module.__name__], None)
    run = getattr(owner, "run", None)
    if type(run) is not type(_probe) or not layers.attach() or not layers.agent.warpline_operators_wanted():
        return
    layers.agent.warpline_operators_watch_kernels(run)
    if sys.version_info[:2] == (3, 11):
        # This Python runs a method without asking its function how, unless something in C stands between.
        import ctypes
        import functools

        make_method = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)(("PyInstanceMethod_New", ctypes.pythonapi))
        owner.run = make_method(functools.update_wrapper(functools.partial(run), run))


def install() -> None:
    for name, callback in {"torch": _probe, **dict.fromkeys(KERNEL_CLASSES, _watch_kernels)}.items():
        warpline_imports.once_imported(name, callback)
