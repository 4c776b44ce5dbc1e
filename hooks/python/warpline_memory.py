"""Tells the agent what only Python knows of memory: parameters, CuPy's blocks, and frameworks' errors.

The agent follows PyTorch's blocks itself.
"""

from __future__ import annotations

import atexit
import sys

import warpline_agent
import warpline_imports
import warpline_layers as layers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# As in records.def.
PYTORCH, CUPY, JAX = 1, 2, 3
TENSORS_ALL = 2
UNKNOWN = -1
MAX_ARRAYS = 2000
MAX_FRAMES = 64

_agent: Any = None
_watched: set[str] = set()


def _attach() -> int:
    """Which tensors are followed in this process; 0 for none."""
    global _agent
    library = warpline_agent.having("warpline_memory_wanted")
    if library is None:
        return 0
    import ctypes

    number, pointer = ctypes.c_int64, ctypes.c_void_p
    for name, arguments in {
        "allocated": [number] * 4,
        "freed": [number] * 2,
        "parameter": [number],
        "held": [number] * 4 + [pointer] * 3,
        "error": [number, ctypes.c_char_p] + [number] * 4,
    }.items():
        getattr(library, "warpline_memory_" + name).argtypes = arguments
    _agent = library
    return int(library.warpline_memory_wanted())


def _watch_error(kind: Any, report: Callable[[BaseException], None]) -> None:
    """An error that the program catches is seen only as it is made."""
    if not isinstance(kind, type) or not issubclass(kind, BaseException) or kind.__module__ == "builtins":
        return
    make = kind.__init__

    def make_and_report(error: BaseException, *arguments: Any, **keywords: Any) -> None:
        make(error, *arguments, **keywords)
        _quietly(report, error)

    try:
        kind.__init__ = make_and_report  # type: ignore[method-assign,assignment]
    except TypeError:  # a class that can't be changed
        return


def _quietly(action: Callable[[Any], None], subject: object) -> None:
    try:
        action(subject)
    except Exception:  # The program's imports and errors must stay its own, whatever the framework's version.
        return


def _report_torch(error: BaseException) -> None:
    _agent.warpline_memory_error(PYTORCH, layers.as_bytes(error), UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN)


def _label_parameters(module: Any, _: Any) -> None:
    torch = sys.modules["torch"]
    with torch._C.DisableTorchFunction():
        for each in (*torch.nn.Module.parameters(module), *torch.nn.Module.buffers(module)):
            if type(each) in (torch.nn.Parameter, torch.Tensor) and each.layout == torch.strided:
                _agent.warpline_memory_parameter(each.data_ptr() - each.storage_offset() * each.element_size())


def _watch_torch(torch: Any) -> None:
    if not _attach():
        return
    _agent.warpline_memory_watch_torch()
    if "torch" not in _watched:
        _watched.add("torch")
        _watch_error(getattr(torch.cuda, "OutOfMemoryError", None), _report_torch)
        layers.add_framework(torch.nn.Module, _label_parameters, lambda *_: ())


def _report_cupy(error: BaseException) -> None:
    cupy = sys.modules["cupy"]
    pool = cupy.get_default_memory_pool()
    figures = (pool.used_bytes(), pool.total_bytes(), pool.get_limit() or UNKNOWN)
    _agent.warpline_memory_error(CUPY, layers.as_bytes(error), cupy.cuda.get_device_id(), *figures)


def _watch_cupy(cupy: Any) -> None:
    wanted = _attach()
    if not wanted or "cupy" in _watched:
        return
    _watched.add("cupy")
    _watch_error(cupy.cuda.memory.OutOfMemoryError, _report_cupy)
    allocated, freed = _agent.warpline_memory_allocated, _agent.warpline_memory_freed

    # CuPy frees its last blocks while the interpreter takes this module apart, so these use no global.
    class Hook(cupy.cuda.MemoryHook):  # type: ignore[misc]
        name = "Warpline"
        allocator = CUPY

        def malloc_postprocess(self, device_id: int, mem_size: int, mem_ptr: int, **_: int) -> None:
            if mem_ptr:
                allocated(self.allocator, device_id, mem_ptr, mem_size)

        def free_preprocess(self, device_id: int, mem_ptr: int, **_: int) -> None:
            freed(device_id, mem_ptr)

    if wanted == TENSORS_ALL:
        Hook().__enter__()


def _report_jax(error: BaseException) -> None:
    if "RESOURCE_EXHAUSTED" not in str(error):
        return
    import ctypes

    jax = sys.modules["jax"]
    device = max(jax.local_devices(), key=lambda each: (each.memory_stats() or {}).get("bytes_in_use", 0))
    figures = device.memory_stats()
    if not figures:
        return
    arrays = [each for each in jax.live_arrays() if device in each.devices()]
    for array in sorted(arrays, key=lambda each: -each.nbytes)[:MAX_ARRAYS]:
        frames = list(getattr(getattr(array, "traceback", None), "frames", ()))[:MAX_FRAMES]
        texts = ctypes.c_char_p * len(frames)
        _agent.warpline_memory_held(
            device.local_hardware_id,
            id(array),
            array.on_device_size_in_bytes() // len(array.devices()),
            len(frames),
            texts(*(layers.as_bytes(frame.function_name) for frame in frames)),
            texts(*(layers.as_bytes(frame.file_name) for frame in frames)),
            (ctypes.c_int64 * len(frames))(*(frame.line_num for frame in frames)),
        )
    totals = (figures.get(key, UNKNOWN) for key in ("bytes_in_use", "pool_bytes", "bytes_limit"))
    _agent.warpline_memory_error(JAX, layers.as_bytes(error), device.local_hardware_id, *totals)


def _watch_jax(jax: Any) -> None:
    if _attach() and "jax" not in _watched:
        _watched.add("jax")
        _watch_error(getattr(getattr(jax, "errors", None), "JaxRuntimeError", None), _report_jax)
        atexit.register(_report_last_jax_error)


def _report_last_jax_error() -> None:
    """A compiled function's second call fails with a plain ValueError, which is seen only if it ends the program."""
    error = getattr(sys, "last_value", None)
    if type(error) is ValueError:
        _quietly(_report_jax, error)


_WATCHERS = {"torch": _watch_torch, "cupy": _watch_cupy, "jax": _watch_jax}


def _watch(framework: Any) -> None:
    _quietly(_WATCHERS[framework.__name__], framework)


def install() -> None:
    """Also for each `warpline.record()`, when a framework may be imported already."""
    for name in _WATCHERS:
        warpline_imports.once_imported(name, _watch)
