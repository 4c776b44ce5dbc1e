"""Leaves the words of an uncaught exception in the capture folder, for the doctor to explain.

Python keeps that exception in sys.last_value, so sys.excepthook and stderr stay the program's.
"""

from __future__ import annotations

import atexit
import os
import sys

from warpline_exit import LIBRARIES

# Wording another class's exception could run the program's own code once more.
KNOWN_PACKAGES = (*LIBRARIES, "cupy_backends", "jaxlib", "subprocess")
MAX_CHAIN = 8
MAX_LETTERS = 20_000


def words(error: BaseException) -> str:
    kind = type(error)
    if str(kind.__module__).partition(".")[0] in KNOWN_PACKAGES:
        message = str(error)
    elif isinstance(error, OSError) and type(error.filename) is str:
        message = OSError.__str__(error)
    else:
        message = " ".join(argument for argument in error.args if type(argument) is str)
    return f"{kind.__name__}: {message[:MAX_LETTERS]}\n"


def note_exception(folder: str) -> None:
    error = getattr(sys, "last_value", None)
    chain: list[str] = []
    try:
        while isinstance(error, Exception) and len(chain) < MAX_CHAIN:
            chain.insert(0, words(error))
            error = error.__cause__ if error.__suppress_context__ else error.__context__
        if chain:
            with open(os.path.join(folder, f"{os.getpid()}.exception"), "wb") as file:
                file.write("".join(chain).encode(errors="replace"))
    except Exception:
        # The program's last words must stay its own.
        return


def install() -> None:
    atexit.register(note_exception, os.environ["WARPLINE_AGENT_CAPTURE"])
