"""Reads a file's properties, its checksum and its text."""

import hashlib
import os
import stat
import zlib
from collections import deque
from functools import partial
from pathlib import Path
from typing import BinaryIO

from edged.devices import INTERNAL, Pattern, ToolError, Values
from edged_adapters.host import failures, log
from edged_adapters.host.probes.prober import NO_OWNER, Prober, owner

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
    def read() -> Values:
        with _open(path) as opened:
            return {"checksum": hashlib.file_digest(opened, algorithm).hexdigest()}  # type: ignore[arg-type]

    return await prober.machine.use_file(path, read, timeout)


async def content(prober: Prober, path: str, contains: str, lacks: str, timeout: float) -> Values:
    def read() -> bytes:
        with _open(path) as opened:
            if len(data := opened.read(MAX_CONTENT + 1)) > MAX_CONTENT:
                raise ToolError(INTERNAL, f"{path} is larger than 1 MiB; for a log, use 'match'")
            return data

    return find_patterns(await prober.machine.use_file(path, read, timeout), contains, lacks)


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

    return await prober.machine.use_file(path, read, timeout)


def _read_since(path: str, after: str) -> tuple[bytes, str]:
    """The whole lines after a position, and the next position.

    A position is `INODE:OFFSET:CRC`. The CRC is of the file's start, and shows a file that was
    emptied and has grown past the offset again.
    """
    with _open(path) as opened:
        found, head = os.fstat(opened.fileno()), opened.read(_HEAD)
        position_at = partial(_position, found.st_ino, head)
        if not after:
            return b"", position_at(found.st_size)
        start = int(after.split(":")[1])
        if start > found.st_size or position_at(start) != after:
            start = 0
        opened.seek(start := max(start, found.st_size - log.MAX_SCANNED))
        data = opened.read(log.MAX_SCANNED)
        data = data[: data.rfind(b"\n") + 1]
        return data, position_at(start + len(data))


def _position(inode: int, head: bytes, offset: int) -> str:
    return f"{inode}:{offset}:{zlib.crc32(head[:offset])}"


def _open(path: str) -> BinaryIO:
    """Reading a pipe or a device would take data from its real reader."""
    try:
        if not stat.S_ISREG(Path(path).stat().st_mode):
            raise ToolError(INTERNAL, f"{path} is not a regular file", sent=False)
    except FileNotFoundError:
        failures.refuse_hidden_path(path)
        raise
    return Path(path).open("rb")
