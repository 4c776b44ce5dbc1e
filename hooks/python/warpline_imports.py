"""Calls back when the program has imported a module, so that no hook has to import one itself."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any, Callable, Sequence

_callbacks: dict[str, list[Callable[[Any], None]]] = {}


class Finder:
    """Finds nothing itself: it has the usual loader call back once the module has run."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _callbacks:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path, target)
        loader: Any = spec and spec.loader
        if loader is not None:
            run_module = loader.exec_module

            def run_and_call_back(module: ModuleType) -> None:
                run_module(module)
                if module.__name__ == name:  # a zip file has one loader for all its modules
                    for callback in _callbacks[name]:
                        callback(module)

            loader.exec_module = run_and_call_back
        return spec


def after_import(name: str, callback: Callable[[Any], None]) -> None:
    if not _callbacks:
        sys.meta_path.insert(0, Finder())
    if callback not in _callbacks.setdefault(name, []):
        _callbacks[name].append(callback)


def once_imported(name: str, callback: Callable[[Any], None]) -> None:
    """Calls back at once if the program has imported the module already."""
    if sys.modules.get(name) is not None:
        callback(sys.modules[name])
    else:
        after_import(name, callback)
