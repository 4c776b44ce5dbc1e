"""Finds and runs the warpline command, which makes every decision."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from typing import IO, Any, Mapping

# The command runs out of reach of Ctrl-C, which is for the program. On Windows it opens no window either.
_APART: dict[str, Any]
if sys.platform == "win32":
    _COMMAND, _APART = "warpline.exe", {"creationflags": subprocess.CREATE_NO_WINDOW}
else:
    _COMMAND, _APART = "warpline", {"start_new_session": True}


class WarplineError(RuntimeError):
    """Says what happened, why, and what to do."""


def _installed_by_pip(package: str) -> str | None:
    """The wheel's installation is under the environment's prefix, or beside this package after `pip --target`."""
    folder = package
    for _ in ("warpline", "site-packages", "python3.N", "lib"):
        folder = os.path.dirname(folder)
        home = os.path.join(folder, "libexec", "warpline")
        if os.path.isdir(home):
            return home
    return None


def executable() -> str:
    package = os.path.dirname(os.path.realpath(__file__))
    inside = os.path.normpath("/lib/api/python/warpline")
    homes = [
        os.environ.get("WARPLINE_AGENT_HOME"),
        _installed_by_pip(package),
        package[: -len(inside)] if package.endswith(inside) else None,
        os.environ.get("WARPLINE_HOME"),
    ]
    for name in [os.path.join(home, "bin", _COMMAND) for home in homes if home] + [_COMMAND]:
        found = shutil.which(name)
        if found:
            return found
    raise WarplineError(
        "The warpline command was not found. Put it on PATH, or set WARPLINE_HOME to the folder above its bin."
    )


def failure(said: bytes) -> WarplineError:
    text = said.decode(errors="replace").strip()
    return WarplineError(text.replace("warpline: ", "", 1) or "The warpline command ended without an answer.")


def pass_on(said: bytes) -> None:
    if said:
        print(said.decode(errors="replace"), end="", file=sys.stderr)


def output_of(*arguments: str) -> str:
    result = subprocess.run([executable(), *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if result.returncode != 0:
        raise failure(result.stderr)
    pass_on(result.stderr)
    return result.stdout.decode().replace(os.linesep, "\n")


def cuda_has_started() -> bool:
    import ctypes

    try:
        if sys.platform != "win32":
            driver = ctypes.CDLL("libcuda.so.1", mode=os.RTLD_NOLOAD)
        elif ctypes.WinDLL("kernel32").GetModuleHandleW("nvcuda.dll"):
            driver = ctypes.CDLL("nvcuda.dll")
        else:
            return False
    except OSError:
        return False
    return bool(driver.cuDeviceGetCount(ctypes.byref(ctypes.c_int())) == 0)


def as_words(settings: Mapping[str, object]) -> list[str]:
    words = []
    for key, value in settings.items():
        if isinstance(value, Mapping):
            words += [f"{key}.{name}={int(text) if isinstance(text, bool) else text}" for name, text in value.items()]
        elif value is not None:
            words.append(f"{key}={value}")
    return words


class Conversation:
    """`warpline in-code`, which answers with notes for the user and then changes to the environment."""

    def __init__(self, action: str, settings: Mapping[str, object], *flags: str) -> None:
        started = ["--cuda-started"] if cuda_has_started() else []
        self._process = subprocess.Popen(
            [executable(), "in-code", action, str(os.getpid()), *started, *flags, "--", *as_words(settings)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **_APART,
        )
        self.changes: dict[str, str] = {}
        try:
            pass_on(self._next())
            for entry in iter(self._next, b""):
                name, _, value = os.fsdecode(entry).partition("=")
                self.changes[name] = value
        except BaseException:
            self.say("cancel")
            self.close()
            raise

    def _next(self) -> bytes:
        answer: IO[bytes] | None = self._process.stdout
        text = bytearray()
        while answer is not None:
            byte = answer.read(1)
            if byte == b"\0":
                return bytes(text)
            if not byte:
                break
            text += byte
        raise failure(bytes(text))

    def say(self, word: str) -> None:
        try:
            if self._process.stdin is not None:
                os.write(self._process.stdin.fileno(), word.encode() + b"\n")
        except OSError:
            pass  # its last words tell why it has gone

    def result(self) -> str:
        try:
            pass_on(self._next())
            return os.fsdecode(self._next())
        finally:
            self.close()

    def close(self) -> None:
        self._process.communicate()
