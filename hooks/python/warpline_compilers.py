"""Watches a compiler's functions, and passes what they show to the agent. Nothing here runs once code is compiled."""

from __future__ import annotations

import sys

import warpline_imports
import warpline_layers as layers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_watched: set[tuple[str, str]] = set()


def is_wanted() -> bool:
    return layers.attach() and bool(layers.agent.warpline_operators_wanted())


def write_note(**fields: object) -> None:
    import ctypes
    import json

    text = json.dumps(fields).encode()
    layers.agent.warpline_compiler_note(text, ctypes.c_uint64(len(text)))


def note_failure(library: str, reason: str) -> None:
    version = getattr(sys.modules.get(library), "__version__", "")
    write_note(kind="failure", library=f"{library} {version}".strip(), reason=reason)


def watch(module_name: str, path: str, observe: Callable[..., None], sees_result: bool = False) -> None:
    """Has `observe` called with the arguments of a function: before that runs, or afterwards with its result first."""
    library = module_name.partition(".")[0]

    def tell(*arguments: Any, **keywords: Any) -> None:
        try:
            observe(*arguments, **keywords)
        except Exception as error:  # Another release's internals.
            note_failure(library, f"{path} gave {type(error).__name__}")

    def replace(module: Any) -> None:
        import functools

        if not is_wanted():
            return
        owner_name, _, name = path.rpartition(".")
        owner = getattr(module, owner_name, None) if owner_name else module
        function = getattr(owner, name, None)
        if function is None:
            note_failure(library, f"it has no {path}")
            return

        @functools.wraps(function)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            if not sees_result:
                tell(*arguments, **keywords)
            result = function(*arguments, **keywords)
            if sees_result:
                tell(result, *arguments, **keywords)
            return result

        setattr(owner, name, watched)

    if (module_name, path) not in _watched:
        _watched.add((module_name, path))
        warpline_imports.once_imported(module_name, replace)
