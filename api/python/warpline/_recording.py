"""Records a part of this process, with no launcher."""

from __future__ import annotations

import importlib
import json
import os
import sys
from typing import Any

from . import _ranges
from ._command import Conversation, WarplineError, output_of

# OpenCL takes a layer only as it starts, which may be between two recordings.
_KEPT_VARIABLES = ("OPENCL_LAYERS", "OCL_ICD_FILENAMES", "WARPLINE_AGENT_BLOCKING")


class Run:
    """One recording. Its results are there once its `with` block has ended."""

    def __init__(self, name: str, settings: dict[str, object]) -> None:
        self._name = name
        self._settings = settings
        self._path: str | None = None
        self._recorder: Conversation | None = None
        self._part = _ranges.range("warpline.record")
        self._before: dict[str, str | None] = {}
        self._pid = 0

    def __enter__(self) -> Run:
        if self._pid:
            raise WarplineError("A recording can be entered once. Call warpline.record() again for another.")
        self._pid = os.getpid()
        if _ranges.agent is not None:
            self._part.__enter__()
            return self
        preloaded = os.environ.get("LD_PRELOAD", "")
        recorder = Conversation("record", self._settings, "--name=" + self._name, "--preloaded=" + preloaded)
        self._before = {name: os.environ.get(name) for name in recorder.changes if name not in _KEPT_VARIABLES}
        try:
            # Loaded before the environment names a capture, or this would be recorded too.
            home = recorder.changes["WARPLINE_AGENT_HOME"]
            agent = _ranges.load_agent(home)
            torch_hooks, *others = (_hooks(home, "warpline_" + name) for name in ("torch", "memory", "dynamo", "xla"))
            os.environ.update(recorder.changes)
            if not agent.warpline_api_attach():
                raise OSError("its capture could not be made")
            torch_hooks.install_late()
            for hooks in others:
                hooks.install()
        except BaseException as error:
            self._restore_environment()
            recorder.say("cancel")
            recorder.close()
            if not isinstance(error, OSError):
                raise
            raise WarplineError(
                f"Recording can't begin in this process: {error}. Start the program with `warpline python ...`."
            ) from None
        recorder.say(f"attached {agent.warpline_api_now()}")
        _ranges.agent, self._recorder = agent, recorder
        return self

    def __exit__(self, *failure: object) -> None:
        if self._recorder is None:
            self._part.__exit__()
        elif self._pid == os.getpid():
            agent, _ranges.agent = _ranges.agent, None
            try:
                agent.warpline_api_detach()
            finally:
                self._restore_environment()
                self._recorder.say("detached")
            self._path = self._recorder.result()

    def _restore_environment(self) -> None:
        for name, value in self._before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    @property
    def path(self) -> str:
        """The trace, which every warpline command reads."""
        if self._path is not None:
            return self._path
        if self._pid and self._recorder is None:
            raise WarplineError(
                "This process was being recorded already, so the block is only the range 'warpline.record' of that"
                " trace. Read it there, or run without the warpline command and with one recording at a time."
            )
        raise WarplineError("The recording has no results yet. Ask for them after its `with` block.")

    def report(self, name: str = "summary", **filters: object) -> list[dict[str, Any]]:
        """The rows of `warpline report NAME`. Filters are its flags: range="step", from_="1s"."""
        return _rows("report", name, self.path, *_flags(filters))

    def sql(self, query: str) -> list[dict[str, Any]]:
        return _rows("sql", "--", self.path, query)

    def text(self, name: str = "summary", **filters: object) -> str:
        """A report as the terminal shows it."""
        return output_of("report", name, self.path, *_flags(filters))


def _hooks(home: str, name: str) -> Any:
    folder = os.path.join(home, "lib", "hooks", "python")
    sys.path.append(folder)
    try:
        return importlib.import_module(name)
    finally:
        sys.path.remove(folder)


def _flags(filters: dict[str, object]) -> list[str]:
    return [f"--{key.rstrip('_').replace('_', '-')}={value}" for key, value in filters.items()]


def _rows(command: str, *arguments: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(output_of(command, "--format=json", *arguments))
    return rows


def record(**settings: object) -> Run:
    """For `with warpline.record() as run:`. The settings are flags with _ for -, such as output="step.warpline"."""
    script = sys.argv[0] if getattr(sys, "argv", None) else ""
    is_script = script.endswith(".py") and "ipykernel" not in script
    return Run(script if is_script else "python", settings)
