"""Loads Warpline's hooks, then steps aside for the sitecustomize that Python would have found.

Every Python on the machine may run this file, Python 2 too, so it has no annotations.
"""

import os
import sys

_here = os.path.dirname(os.path.abspath(__file__))
if sys.hexversion >= 0x03080000 and "WARPLINE_AGENT_CAPTURE" in os.environ:
    import warpline_caches
    import warpline_cupti
    import warpline_dynamo
    import warpline_errors
    import warpline_exit
    import warpline_gc
    import warpline_memory
    import warpline_theano
    import warpline_torch
    import warpline_xla

    if "WARPLINE_AGENT_DLL" in os.environ:
        try:
            __import__("ctypes").CDLL(os.environ["WARPLINE_AGENT_DLL"])
        except (ImportError, OSError):
            # A 32-bit Python, or one without ctypes, runs on without the hooks.
            del os.environ["WARPLINE_AGENT_DLL"]
    warpline_cupti.install()
    # In a run that try-fixes times, the hooks for tracing stay out.
    if not ("WARPLINE_AGENT_CLOCK" in os.environ and __import__("warpline_fixes").install()):
        warpline_caches.install()
        warpline_dynamo.install()
        warpline_errors.install()
        warpline_exit.install()
        warpline_gc.install()
        warpline_theano.install()
        warpline_torch.install()
        warpline_xla.install()
        warpline_memory.install()

sys.path[:] = [_entry for _entry in sys.path if os.path.abspath(_entry) != _here]
_self = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError as _error:
    sys.modules["sitecustomize"] = _self
    if getattr(_error, "name", "sitecustomize") != "sitecustomize":
        raise
