"""Packs an installation as a wheel: wheel_file.py INSTALLATION VERSION PLATFORM FOLDER.

The `warpline` command is the native launcher itself. A Python script in front of it would change the signals and the
locale that the profiled program inherits.
"""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import os
import stat
import sys
import zipfile
from pathlib import Path
from typing import Iterator


def metadata(version: str) -> str:
    return f"""Metadata-Version: 2.1
Name: warpline
Version: {version}
Summary: A CPU and GPU profiler for CUDA and OpenCL programs
License: Apache-2.0
Requires-Python: >=3.8
Classifier: Environment :: GPU
Classifier: Operating System :: Microsoft :: Windows
Classifier: Operating System :: POSIX :: Linux
Classifier: Topic :: Software Development :: Debuggers
Description-Content-Type: text/markdown

`warpline python train.py` runs an unmodified program, and says where its time went, in your own lines and layers.
`import warpline` adds named ranges, and recordings from inside a program or a notebook.
"""


def files_under(folder: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    for file in sorted(folder.rglob("*")):
        if file.is_file():
            yield f"{prefix}/{file.relative_to(folder)}", file


def contents(home: Path, name: str) -> Iterator[tuple[str, Path]]:
    yield from files_under(home / "lib/api/python/warpline", "warpline")
    for launcher in home.glob("bin/warpline*"):
        yield f"{name}.data/scripts/{launcher.name}", launcher
    for path, file in files_under(home, f"{name}.data/data/libexec/warpline"):
        # A wheel holds no links, and `warpline nvprof` does the same.
        if file.with_suffix("") != home / "bin/nvprof":
            yield path, file
    # Shells and man look for these beside the folders of PATH.
    for part in ("man", "bash-completion", "fish"):
        yield from files_under(home / "share" / part, f"{name}.data/data/share/{part}")
    yield f"{name}.dist-info/LICENSE", home / "LICENSE"
    yield from files_under(home / "share/licenses", f"{name}.dist-info/licenses")


def write(home: Path, version: str, platform: str, folder: Path) -> Path:
    name, tag = f"warpline-{version}", f"py3-none-{platform}"
    wheel = folder / f"{name}-{tag}.whl"
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    with zipfile.ZipFile(wheel, "w") as archive:

        def add(path: str, data: bytes, mode: int = 0o644) -> None:
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            rows.writerow([path, f"sha256={digest}", len(data)])

        for path, file in contents(home, name):
            add(path, file.read_bytes(), 0o755 if os.access(file, os.X_OK) else 0o644)
        add(f"{name}.dist-info/METADATA", metadata(version).encode())
        about = f"Wheel-Version: 1.0\nGenerator: warpline\nRoot-Is-Purelib: false\nTag: {tag}\n"
        add(f"{name}.dist-info/WHEEL", about.encode())
        rows.writerow([f"{name}.dist-info/RECORD", "", ""])
        add(f"{name}.dist-info/RECORD", record.getvalue().encode())
    return wheel


if __name__ == "__main__":
    print(write(Path(sys.argv[1]), sys.argv[2], sys.argv[3], Path(sys.argv[4])))
