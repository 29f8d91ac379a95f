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
    source: str
    read_only: bool


def read(process: str) -> list[Mount]:
    """The mounts that a process sees, such as `self` or `1`."""
    text = Path(f"/proc/{process}/mountinfo").read_text(errors="surrogateescape")
    return [_parse(line) for line in text.split("\n") if line]


def holding(mounts: Sequence[Mount], path: Path) -> Mount | None:
    """The mount that a resolved path is on. A later one at the same point covers an earlier."""
    above = (one for one in reversed(mounts) if path.is_relative_to(one.point))
    return max(above, key=lambda one: len(one.point.parts), default=None)


def _parse(line: str) -> Mount:
    own, _, shared = line.partition(" - ")
    _, _, device, root, point, flags, *_ = map(_unescape, own.split(" "))
    _, source, options = map(_unescape, shared.split(" ", 2))
    # After an error the file system turns read-only while its mount says rw. Since Linux 6.15,
    # ext4 keeps saying rw there too, and adds emergency_ro.
    read_only = bool({"ro", "emergency_ro"} & {*flags.split(","), *options.split(",")})
    return Mount(device, root, Path(point), flags, source, read_only)


def _unescape(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda found: chr(int(found[1], 8)), field)
