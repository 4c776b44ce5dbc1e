"""The agent's clock of steps, as agent/step_clock.h describes it, and the switches that this run is to throw."""

from __future__ import annotations

import atexit
import os
import sys
import threading
from typing import Any, Callable

import warpline_agent

CALL, OPTIMIZER = 2, 3
EDGE_END, EDGE_STOP = 2, 3

# By name, with a value for those that take one.
switches = dict(each.partition("=")[::2] for each in os.environ.get("WARPLINE_FIXES_SWITCHES", "").split())
# The names of the variables that the candidate has set.
variables = os.environ.get("WARPLINE_FIXES_VARIABLES", "").split()
# Whether these steps are traced. While they are timed, a hook must do next to nothing.
is_traced = False
# Each is called once the devices are idle, and notes what it has to tell.
readers: list[Callable[[], None]] = []

_agent: Any = None


def attach() -> bool:
    global _agent, is_traced
    # Its calls keep the GIL, so the program's other threads halt with the one that marks.
    _agent = warpline_agent.having("warpline_steps_mark")
    if _agent is None:
        return False
    import ctypes

    _agent.warpline_steps_are_timed.restype = _agent.warpline_steps_have_begun.restype = ctypes.c_bool
    _agent.warpline_steps_note.argtypes = [ctypes.c_char_p, ctypes.c_double]
    is_traced = not _agent.warpline_steps_are_timed()
    # Threading's handlers run before all of atexit's, whenever those are registered.
    getattr(threading, "_register_atexit", atexit.register)(_halt_early)
    return True


def note(**readings: float) -> None:
    for name, value in readings.items():
        _agent.warpline_steps_note(name.encode(), float(value))


def mark(kind: int, name: bytes, wait_for_devices: Callable[[], object]) -> None:
    global is_traced
    edge = _agent.warpline_steps_mark(kind, name)
    if edge:
        wait_for_devices()
        if edge == EDGE_STOP:
            _read()
        _agent.warpline_steps_pass(edge)
        if edge == EDGE_END:
            is_traced = True


def _read() -> None:
    for reader in readers:
        reader()


def _halt_early() -> None:
    """For a loop that has ended by itself, or a framework's program that has raised an exception."""
    has_raised = hasattr(sys, "last_value")
    if _agent.warpline_steps_have_begun() or (readers and has_raised):
        try:
            if has_raised:
                note(raised=1)
            _read()
        finally:
            _agent.warpline_steps_halt_early()
