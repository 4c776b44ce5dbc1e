"""Ranges and the recording switch. With nothing recording, each costs one test of a global."""

from __future__ import annotations

import functools
import os
import sys
import threading
from typing import Any, Callable, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_GENERATOR, _COROUTINE, _ASYNC_GENERATOR = 0x20, 0x80, 0x200

agent: Any = None


def load_agent(home: str) -> Any:
    import ctypes

    # Global, which is where the hooks look for it.
    name = "warpline.dll" if os.name == "nt" else "libwarpline.so"
    library = ctypes.CDLL(os.path.join(home, "lib", name), ctypes.RTLD_GLOBAL)
    library.warpline_api_begin.restype = ctypes.c_uint64
    library.warpline_api_now.restype = ctypes.c_uint64
    library.warpline_api_end.argtypes = [ctypes.c_uint64]
    return library


if "WARPLINE_AGENT_CAPTURE" in os.environ and "WARPLINE_AGENT_HOME" in os.environ:
    agent = load_agent(os.environ["WARPLINE_AGENT_HOME"])


class range:
    """Names a stretch of the program: `with warpline.range("step"):`, or `@warpline.range("step")`."""

    __slots__ = ("_name", "_open")

    def __init__(self, name: str) -> None:
        self._name = name
        # The entries that have not ended yet, by thread or coroutine. Each is a range's id, or 0 for a pushed one.
        self._open: dict[int, list[int]] | None = None

    def __enter__(self) -> None:
        library = agent
        if library is not None:
            name = str(self._name).encode(errors="replace")
            frame = sys._getframe(1)
            if self._open is None:
                self._open = {}
            # Coroutines take turns on one thread, so their ranges do not nest.
            if frame.f_code.co_flags & (_COROUTINE | _ASYNC_GENERATOR):
                self._open.setdefault(id(frame), []).append(library.warpline_api_begin(name))
            else:
                self._open.setdefault(threading.get_ident(), []).append(0)
                library.warpline_api_push(name)

    def __exit__(self, *failure: object) -> None:
        if self._open:
            self._end(self._open, id(sys._getframe(1)))

    @staticmethod
    def _end(entries: dict[int, list[int]], frame: int) -> None:
        owner = frame if frame in entries else threading.get_ident()
        if owner not in entries:
            return  # it began before recording did
        range_id = entries[owner].pop()
        if not entries[owner]:
            del entries[owner]
        library = agent
        if library is not None and range_id:
            library.warpline_api_end(range_id)
        elif library is not None:
            library.warpline_api_pop(None)

    def __call__(self, function: Function) -> Function:
        name = self._name

        async def awaited(*arguments: Any, **keywords: Any) -> Any:
            with range(name):
                return await function(*arguments, **keywords)

        def generated(*arguments: Any, **keywords: Any) -> Any:
            return (yield from _steps(name, function(*arguments, **keywords)))

        def called(*arguments: Any, **keywords: Any) -> Any:
            if agent is None:
                return function(*arguments, **keywords)
            with range(name):
                return function(*arguments, **keywords)

        flags = getattr(getattr(function, "__code__", None), "co_flags", 0)
        wrapper = awaited if flags & _COROUTINE else generated if flags & _GENERATOR else called
        return cast(Function, functools.wraps(function)(wrapper))


def _steps(name: str, generator: Any) -> Any:
    """One range for each step of a generator, and none for the time that its consumer takes."""
    resume, argument = generator.send, None
    while True:
        try:
            with range(name):
                item = resume(argument)
        except StopIteration as end:
            return end.value
        try:
            resume, argument = generator.send, (yield item)
        except BaseException as error:
            resume, argument = generator.throw, error


def start() -> None:
    """With profile-from-start off, only what lies between start() and stop() is recorded."""
    if agent is not None:
        agent.warpline_api_start(None)


def stop() -> None:
    if agent is not None:
        agent.warpline_api_stop(None)
