"""The daemon's log: one line an event, on standard error."""

import atexit
import io
import logging
import os
import sys
import textwrap
from typing import Any, Literal

import structlog
from structlog.typing import Processor

from edged.core.data import printable
from edged.daemon.sink import Sink

_PRIORITIES = {"exception": 3, "error": 3, "warning": 4}
_DRAIN_TIMEOUT = 2

_stdout, _stderr = Sink(1), Sink(2)


def drain() -> None:
    """Give the lines that are waiting a moment to be written."""
    for sink in (_stderr, _stdout):
        sink.drain(_DRAIN_TIMEOUT)


def dropped() -> int:
    """How many lines could not be written."""
    return _stderr.dropped


class _Forward(logging.Handler):
    """What asyncio, other libraries and edged's lower layers log through the standard library."""

    def emit(self, record: logging.LogRecord) -> None:
        event, _, traceback = printable(self.format(record)).partition("\n")
        # Indented, so that nothing in it can pass for a line of edged's own.
        details = {"exception": textwrap.indent(traceback, "  ")} if traceback else {}
        log = structlog.get_logger()
        (log.error if record.levelno >= logging.ERROR else log.warning)(event, **details)


def _with_priority(_logger: object, level: str, line: Any) -> str:
    """journald takes `<3>` at the start of a line as its priority, so `journalctl -p` works."""
    return "\n".join(f"<{_PRIORITIES.get(level, 6)}>{one}" for one in line.splitlines())


def configure(form: Literal["text", "json"]) -> None:
    """It takes over both streams, since a tool or a library may print too."""
    for name, sink in (("stdout", _stdout), ("stderr", _stderr)):
        setattr(sys, name, io.TextIOWrapper(sink, "utf-8", "replace", line_buffering=True))
    atexit.register(drain)
    logging.getLogger().addHandler(_Forward(logging.WARNING))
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
    structlog.configure(processors, logger_factory=structlog.WriteLoggerFactory(sys.stderr))
