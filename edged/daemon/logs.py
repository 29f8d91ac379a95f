"""The daemon's log: one line an event, on standard error."""

import os
import sys
from contextlib import suppress
from typing import Any, Literal, TextIO, cast

import structlog
from structlog.typing import Processor

_PRIORITIES = {"exception": 3, "error": 3, "warning": 4}


class _Stderr:
    """A log that cannot be written, as on a full disk, must not stop a repair."""

    def write(self, line: str) -> None:
        with suppress(OSError):
            os.write(sys.stderr.fileno(), line.encode(errors="replace"))

    def flush(self) -> None:
        pass


def _with_priority(_logger: object, level: str, line: Any) -> str:
    """journald takes `<3>` at the start of a line as its priority, so `journalctl -p` works."""
    return "\n".join(f"<{_PRIORITIES.get(level, 6)}>{one}" for one in line.splitlines())


def configure(form: Literal["text", "json"]) -> None:
    processors: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.format_exc_info,
    ]
    journal = "JOURNAL_STREAM" in os.environ
    if not journal or form == "json":  # the journal stamps lines itself
        processors.append(structlog.processors.TimeStamper("iso"))
    # Both renderers escape values, so a device's text can neither forge a line nor drive a
    # terminal.
    text = structlog.dev.ConsoleRenderer(
        colors=sys.stderr.isatty(),
        repr_native_str=True,
        sort_keys=False,
        exception_formatter=structlog.dev.plain_traceback,
    )
    processors.append(structlog.processors.JSONRenderer() if form == "json" else text)
    if journal:
        processors.append(_with_priority)
    structlog.configure(
        processors, logger_factory=structlog.WriteLoggerFactory(cast(TextIO, _Stderr()))
    )
