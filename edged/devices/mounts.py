"""Tells whether a folder keeps its files through a reboot."""

import re
from pathlib import Path
from typing import NamedTuple


class _Mount(NamedTuple):
    source: str
    point: Path
    kind: str
    options: list[str]


def volatile_file_system(folder: Path, proc: Path = Path("/proc")) -> str | None:
    """Return the kind of file system that `folder` is on, if a reboot may empty it.

    An overlay counts, unless its upper layer can be seen to be on a disk.

    Args:
        folder: It need not exist.
        proc: Where procfs is mounted.
    """
    lines = (proc / "self/mounts").read_text(errors="replace").splitlines()
    mounts = [
        _Mount(source, Path(_unescaped(point)), kind, options.split(","))
        for source, point, kind, options, *_ in map(str.split, lines)
    ]
    if not (mount := _mount_of(folder.resolve(), mounts)):
        return None
    if mount.kind != "overlay":
        return _in_memory(mount)
    uppers = (one.partition("=")[2] for one in mount.options if one.startswith("upperdir="))
    upper = _mount_of(Path(_unescaped(next(uppers, ""))), mounts)
    return None if upper and upper.kind != "overlay" and not _in_memory(upper) else "overlay"


def _mount_of(path: Path, mounts: list[_Mount]) -> _Mount | None:
    """Of two at one point, the later hides the earlier."""
    above = (one for one in reversed(mounts) if path.is_relative_to(one.point))
    return max(above, key=lambda one: len(one.point.parts), default=None)


def _in_memory(mount: _Mount) -> str | None:
    if mount.source.startswith("/dev/zram"):
        return "zram"
    return mount.kind if mount.kind in ("tmpfs", "ramfs", "rootfs") else None


def _unescaped(text: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda found: chr(int(found[1], 8)), text)
