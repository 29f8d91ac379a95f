"""The table of mounts, as /proc/PID/mountinfo gives it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Mount(NamedTuple):
    device: str
    """`MAJOR:MINOR`."""
    root: str
    """The folder of the file system that is mounted here."""
    point: Path
    flags: str
    kind: str
    source: str
    options: str
    """Those of the file system, which all its mounts share."""

    @property
    def read_only(self) -> bool:
        # After an error the file system turns read-only while its mount says rw. Since Linux 6.15,
        # ext4 keeps saying rw there too, and adds emergency_ro.
        return bool({"ro", "emergency_ro"} & {*self.flags.split(","), *self.options.split(",")})


def read(process: str, proc: Path = Path("/proc")) -> list[Mount]:
    """The mounts that a process sees, such as `self` or `1`."""
    text = (proc / process / "mountinfo").read_text(errors="surrogateescape")
    return [_parse(line) for line in text.split("\n") if line]


def holding(mounts: Sequence[Mount], path: Path) -> Mount | None:
    """The mount that a resolved path is on. A later one at the same point covers an earlier."""
    above = (one for one in reversed(mounts) if path.is_relative_to(one.point))
    return max(above, key=lambda one: len(one.point.parts), default=None)


def volatile_kind(mounts: Sequence[Mount], folder: Path) -> str | None:
    """The kind of file system that `folder` is on, if a reboot may empty it.

    An overlay counts, unless its upper layer can be seen to be on a disk.
    """
    if not (mount := holding(mounts, folder.resolve())):
        return None
    if mount.kind != "overlay":
        return _in_memory(mount)
    named = re.search(r"(?:^|,)upperdir=([^,]*)", mount.options)
    upper = holding(mounts, Path(named[1])) if named else None
    return None if upper and upper.kind != "overlay" and not _in_memory(upper) else "overlay"


def _in_memory(mount: Mount) -> str | None:
    if mount.source.startswith("/dev/zram"):
        return "zram"
    return mount.kind if mount.kind in ("tmpfs", "ramfs", "rootfs") else None


def _parse(line: str) -> Mount:
    own, _, shared = line.partition(" - ")
    _, _, device, root, point, flags, *_ = map(_unescape, own.split(" "))
    return Mount(device, root, Path(point), flags, *map(_unescape, shared.split(" ", 2)))


def _unescape(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda found: chr(int(found[1], 8)), field)
