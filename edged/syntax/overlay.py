"""Where the paths in a YAML file lead, when that file is a kept copy.

A kept version of a site is a tree that mirrors the board's: `/etc/edged/edged.yaml` is kept as
`versions/DIGEST.root/etc/edged/edged.yaml`. It is laid over the board's own files. A path in it
leads to the copy if there is one, and otherwise to where it always led. So a port, a secret or the
state folder stays the same, and with it a device's identity and its limits.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_COPY = re.compile(r"(.*/versions/[0-9a-f]{16}\.root)(/.*)", re.DOTALL)

_read: ContextVar[dict[Path, bytes] | None] = ContextVar("read", default=None)


def original(file: str | Path) -> Path:
    """The absolute path that a copy stands for. Any other file stands for itself."""
    path = Path(file).absolute()
    return Path(found[2]) if (found := _COPY.fullmatch(str(path))) else path


def beside(path: Path, file: str | Path) -> Path:
    """The copy of an absolute `path` in the same version as `file`, if that is a copy."""
    found = _COPY.fullmatch(str(Path(file).absolute()))
    return Path(found[1] + os.path.normpath(path)) if found else path


def resolve(text: str | Path, file: str | Path) -> Path:
    """The path that `text` names, where it is written in `file`."""
    path = original(file).parent / text
    copy = beside(path, file)
    return copy if copy != path and os.path.isfile(copy) else path  # noqa: PTH113 it never raises


@contextmanager
def recording() -> Iterator[dict[Path, bytes]]:
    """Collects the definitions that are read in the block, exactly as they were read."""
    token = _read.set(files := dict[Path, bytes]())
    try:
        yield files
    finally:
        _read.reset(token)


def note_read(path: Path, content: bytes) -> None:
    if (files := _read.get()) is not None:
        files[Path(os.path.normpath(path.absolute()))] = content
