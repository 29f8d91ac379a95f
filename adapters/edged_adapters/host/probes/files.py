"""Reads a file's properties, its checksum and its text."""

import glob
import os
import stat
import zlib
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import TypeVar

from edged.devices import INTERNAL, Pattern, ToolError, Values, format_duration
from edged_adapters.host import failures, log
from edged_adapters.host.probes.prober import NO_OWNER, Prober, owner

T = TypeVar("T")

MAX_CONTENT = 1 << 20

_SHOWN_LINES = 5
_HEAD = 256
_TYPES = {
    stat.S_IFREG: "file",
    stat.S_IFDIR: "directory",
    stat.S_IFIFO: "fifo",
    stat.S_IFSOCK: "socket",
}
_MISSING = {"exists": False, "type": "", "size": 0, "mode": "", "age": 0, "modified": 0} | NO_OWNER


async def file(prober: Prober, path: str, timeout: float) -> Values:
    def read() -> Values:
        try:
            found = Path(path).stat()
        except (FileNotFoundError, NotADirectoryError):
            failures.refuse_hidden_path(path)
            return _MISSING
        return {
            "exists": True,
            "type": _TYPES.get(stat.S_IFMT(found.st_mode), "device"),
            "size": found.st_size,
            "mode": f"{stat.S_IMODE(found.st_mode):04o}",
            "modified": found.st_mtime,
            # A file from the future has not been written since the clock was put back.
            "age": round(abs(prober.machine.clock.wall() - found.st_mtime), 1),
        } | owner(found.st_uid, found.st_gid)

    return await prober.machine.use_file(path, read, timeout)


async def checksum(prober: Prober, path: str, algorithm: str, timeout: float) -> Values:
    import hashlib  # it loads OpenSSL

    def read() -> Values:
        with open_regular(path) as opened:
            return {"checksum": hashlib.file_digest(opened, algorithm).hexdigest()}

    return await _read(prober, f"the checksum of {path}", read, timeout)


async def content(prober: Prober, path: str, contains: str, lacks: str, timeout: float) -> Values:
    def read() -> bytes:
        with open_regular(path) as opened:
            if len(data := opened.read(MAX_CONTENT + 1)) > MAX_CONTENT:
                raise ToolError(INTERNAL, f"{path} is larger than 1 MiB; for a log, use 'match'")
            return data

    data = await _read(prober, f"the text of {path}", read, timeout)
    return find_patterns(data, contains, lacks)


def find_patterns(data: bytes, contains: str, lacks: str) -> Values:
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return {
        "contains": not contains or bool(Pattern(contains).search(text)),
        "lacks": not lacks or not Pattern(lacks).search(text),
    }


async def new_lines(
    prober: Prober, path: str, match: str, ignore: str, after: str, timeout: float
) -> Values:
    """With no `after`, it only gives the position of the file's end."""
    wanted, unwanted = Pattern(match), Pattern(ignore)

    def read() -> Values:
        data, position = _read_since(path, after)
        shown, count = deque[str](maxlen=_SHOWN_LINES), 0
        for line in data.decode(errors="replace").splitlines():
            if wanted.search(line) and not (ignore and unwanted.search(line)):
                shown.append(line)
                count += 1
        lines = (log.clip(prober.machine.redact(line)) for line in shown)
        return {"count": count, "text": "\n".join(lines), "position": position}

    return await _read(prober, f"the new lines of {path}", read, timeout)


async def _read(prober: Prober, subject: str, work: Callable[[], T], timeout: float) -> T:
    """A large file is slow to read, which is no fault, and must hold up no look at its age."""
    try:
        return await prober.machine.use_file(subject, work, timeout)
    except ToolError as error:
        if error.code != "timeout":
            raise
        message = f"{subject} took longer than {format_duration(timeout)}"
        raise ToolError(INTERNAL, message, sent=False) from error


def _read_since(path: str, after: str) -> tuple[bytes, str]:
    """The whole lines after a position, and the next position.

    A position is `INODE:OFFSET:CRC`. The CRC is of the file's start, and shows a file that was
    emptied and has grown past the offset again.
    """
    with open_regular(path) as opened:
        found, head = os.fstat(opened.fileno()), opened.read(_HEAD)
        position_at = partial(_position, found.st_ino, head)
        if not after:
            return b"", position_at(found.st_size)
        inode, start, _ = map(int, after.split(":"))
        rest = _rest_of_rotated(Path(path), inode, start) if inode != found.st_ino else b""
        if start > found.st_size or position_at(start) != after:
            start = 0
        opened.seek(start := max(start, found.st_size - log.MAX_SCANNED))
        data = opened.read(log.MAX_SCANNED)
        data = data[: data.rfind(b"\n") + 1]
        return rest + data, position_at(start + len(data))


def _rest_of_rotated(path: Path, inode: int, start: int) -> bytes:
    """What a log gained before it was renamed, if it is still there as `NAME.1` or the like."""
    for other in path.parent.glob(f"{glob.escape(path.name)}?*"):
        with suppress(OSError):
            if stat.S_ISREG((found := other.lstat()).st_mode) and found.st_ino == inode:
                with other.open("rb") as opened:
                    opened.seek(max(start, found.st_size - log.MAX_SCANNED))
                    rest = opened.read(log.MAX_SCANNED)
                return rest + b"\n" * (rest[-1:] not in (b"", b"\n"))
    return b""


def _position(inode: int, head: bytes, offset: int) -> str:
    return f"{inode}:{offset}:{zlib.crc32(head[:offset])}"


def open_regular(path: str) -> BufferedReader:
    """Reading a pipe or a device would take data from its real reader."""
    try:
        if not stat.S_ISREG(Path(path).stat().st_mode):
            raise ToolError(INTERNAL, f"{path} is not a regular file", sent=False)
    except FileNotFoundError:
        failures.refuse_hidden_path(path)
        raise
    return Path(path).open("rb")
