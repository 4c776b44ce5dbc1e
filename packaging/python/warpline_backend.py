"""The build backend (PEP 517) behind `pip install git+URL`. It needs nothing from an index."""

from __future__ import annotations

import io
import os
import shutil
import subprocess
import sys
import tarfile

import wheel_file


def _output_of(*command: str) -> str:
    # pip's isolation is meant for this process alone, not for the tools that the build starts.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, stdout=subprocess.PIPE, env={**environment, "PYTHON": sys.executable}, check=False)
    if result.returncode != 0:
        sys.exit(f"warpline: `{' '.join(command)}` failed. The messages above say why.")
    return os.fsdecode(result.stdout).strip()


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    if sys.platform != "linux":
        sys.exit("warpline: it is built from source on Linux only. docs/installing.md has the packages for others.")
    wheel = _output_of("packaging/build", "--local", "wheel")
    shutil.copy(wheel, wheel_directory)
    return os.path.basename(wheel)


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    version = _output_of("packaging/version")
    name = f"warpline-{version}"
    with tarfile.open(os.path.join(sdist_directory, name + ".tar.gz"), "w:gz") as archive:
        for file in filter(None, _output_of("git", "ls-files", "-z").split("\0")):
            archive.add(file, f"{name}/{file}")
        metadata = wheel_file.metadata(version).encode()
        entry = tarfile.TarInfo(f"{name}/PKG-INFO")
        entry.size = len(metadata)
        archive.addfile(entry, io.BytesIO(metadata))
    return name + ".tar.gz"
