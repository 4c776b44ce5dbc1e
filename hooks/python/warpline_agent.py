"""The agent, as the hooks call it."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def having(function: str) -> Any:
    """None without ctypes, or where no agent with that function is loaded. Its calls keep the GIL."""
    try:
        from ctypes import PyDLL
    except ImportError:
        return None
    path = os.environ.get("WARPLINE_AGENT_DLL")
    library = PyDLL(path) if path or os.name != "nt" else None
    return library if hasattr(library, function) else None
