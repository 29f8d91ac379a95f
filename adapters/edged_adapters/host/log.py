"""Reads the system log: the journal, or a text file on a board without one."""

import asyncio
import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from edged.devices import Pattern, ToolError, Values, seconds, shorten, spell

MAX_SCANNED = 4 << 20
"""Bytes of the log, counted back from its end."""

_STAMPED = re.compile(r"\[ *(\d+\.\d+)\] \S+ (.*)")
_JOURNALCTL = ["journalctl", "--boot", "--reverse", "--quiet", "--output=short-monotonic"]


@dataclass(frozen=True)
class Query:
    match: Pattern
    since: float
    lines: int

    @classmethod
    def of(cls, args: Values) -> Self:
        return cls(Pattern(args["match"]), seconds(args["since"]), args["lines"])


def clip(line: str) -> str:
    return shorten(line, 1000)


def from_file(path: Path, query: Query) -> list[str]:
    """`since` cannot apply, because a text log's times have no fixed form."""
    try:
        with path.open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - MAX_SCANNED))
            lines = file.read(MAX_SCANNED).decode(errors="replace").splitlines()
    except OSError as error:
        raise ToolError("absent", f"cannot read {path}: {error.strerror}") from None
    return list(filter(query.match.search, lines))[-query.lines :]


async def from_journal(query: Query, uptime: float, timeout: float) -> list[str]:
    """Ages come from the monotonic stamps, which stay right on a board with a wrong clock."""
    try:
        process = await asyncio.create_subprocess_exec(
            *_JOURNALCTL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, limit=MAX_SCANNED
        )
    except OSError:
        raise ToolError("absent", "there is no journalctl; give the host a 'log_file'") from None
    assert process.stdout is not None
    found: list[str] = []
    scanned = 0
    try:
        async with asyncio.timeout(timeout):
            async for raw in process.stdout:
                scanned += len(raw)
                if not (line := _STAMPED.match(raw.decode(errors="replace"))):
                    continue
                if uptime - float(line[1]) > query.since or scanned > MAX_SCANNED:
                    break
                # edged logs its own evidence, which must not come back to it as evidence.
                if not line[2].startswith("edged[") and query.match.search(line[2]):
                    found.append(line[2])
                    if len(found) == query.lines:
                        break
    except TimeoutError:
        raise ToolError("timeout", f"journalctl gave no answer in {spell(timeout)}") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
    if not scanned:
        message = "the journal is empty or unreadable; add this user to the group systemd-journal"
        raise ToolError("absent", message)
    return found[::-1]
