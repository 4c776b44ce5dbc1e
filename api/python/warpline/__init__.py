"""Warpline in code: settings, named ranges, and recordings that need no launcher."""

from __future__ import annotations

import sys

from ._command import WarplineError
from ._notebook import load_ipython_extension
from ._ranges import range, start, stop
from ._recording import Run, record
from ._settings import configure

__all__ = ["Run", "WarplineError", "configure", "load_ipython_extension", "range", "record", "start", "stop"]

_shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
if _shell is not None:
    load_ipython_extension(_shell)
