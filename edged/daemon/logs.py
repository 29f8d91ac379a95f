"""The daemon's log: one line an event, on standard error."""

import os
import sys
from contextlib import suppress
from typing import Literal, TextIO, cast

import structlog
from structlog.typing import Processor


class _Stderr:
    """A log that cannot be written, as on a full disk, must not stop a repair."""

    def write(self, line: str) -> None:
        with suppress(OSError):
            os.write(sys.stderr.fileno(), line.encode(errors="replace"))

    def flush(self) -> None:
        pass


def configure(form: Literal["text", "json"]) -> None:
    processors: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.format_exc_info,
    ]
    if "JOURNAL_STREAM" not in os.environ or form == "json":  # the journal stamps lines itself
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
    structlog.configure(
        processors, logger_factory=structlog.WriteLoggerFactory(cast(TextIO, _Stderr()))
    )
