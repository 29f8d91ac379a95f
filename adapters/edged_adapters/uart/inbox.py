"""Buffers what a serial device has sent since the last request, and tracks its line endings."""

import asyncio
import math
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from edged.devices import Pattern
from edged_adapters.uart.framing import Frame, Received, as_text
from edged_adapters.uart.settings import Request

MAX_REPLY = 16 * 1024
MAX_RECORDING = 256 * 1024

_KEPT = 100
_LONGEST_LINE = 1024
_ENDINGS = re.compile(rb"[\r\n]")
_PROMPT = re.compile(r"(?:[>#;]\s*|[$%*] |[\x03-\x06\x15])\Z")


class Inbox:
    def __init__(self, unsolicited: Pattern | None):
        self._unsolicited = unsolicited
        self._arrived = asyncio.Event()
        self._data = bytearray()
        self._recording: bytearray | None = None
        self._echo = self._head = self._line = self._tail = b""
        self._cut = self._ends_lines = self._position_known = self._after_return = False
        self.opened_at = self.last_at = -math.inf
        self.first_at: float | None = None
        """When the first byte came since the port was opened. All times are the event loop's."""
        self.notices: deque[tuple[float, str]] = deque(maxlen=_KEPT)
        """The latest unsolicited lines, with the time of each."""

    @property
    def overflowed(self) -> bool:
        return len(self._data) > MAX_REPLY

    def opened(self) -> None:
        """Reset after the port is opened. The device may be in the middle of a line."""
        self._line = self._tail = b""
        self._ends_lines = self._position_known = False
        self.opened_at = self.last_at = asyncio.get_running_loop().time()
        self.first_at = None

    def begin(self, request: Request, *, echo: bool, quiet: bool) -> bool:
        """Start a new request. Returns whether it is known where the current line began."""
        self._data.clear()
        self._echo, self._after_return = request.data * echo, self._tail.endswith(b"\r")
        asked = bool(request.data) and quiet
        if request.binary:
            self._head, self._cut = b"" if asked or not request.header else self._tail, False
            return True
        line = as_text(self._line)
        over = not line or line.endswith("\x03") or (asked and _PROMPT.search(line))
        self._head = b"" if over else self._line
        self._cut = not (over or asked) and (
            not self._position_known or (self._ends_lines and not request.data)
        )
        return self._position_known or asked or self._cut

    def claim(self, request: Request, frame: Frame) -> None:
        """Mark the end of a reply as a boundary, for a device that sends no line endings."""
        self._position_known = True
        ended = _ENDINGS.search(frame.text[-1:].encode() + frame.rest)
        if request.binary:
            self._tail = frame.rest[-_LONGEST_LINE:]
        elif not ended and request.at is None and (request.data or not self._ends_lines):
            self._line = frame.rest[-_LONGEST_LINE:]

    def receive(self, data: bytes) -> None:
        self._arrived.set()
        if not data:
            return
        self.last_at = now = asyncio.get_running_loop().time()
        if self.first_at is None:
            self.first_at = now
        if not self.overflowed:
            self._data += data
        if self._recording is not None:
            self._recording += data
            del self._recording[:-MAX_RECORDING]
        self._tail = (self._tail + data)[-_LONGEST_LINE:]
        *lines, rest = _ENDINGS.split(self._line + data)
        self._line = rest[-_LONGEST_LINE:]
        if lines:
            self._ends_lines = self._position_known = True
        if self._unsolicited:
            texts = (as_text(line[:_LONGEST_LINE]).strip() for line in lines if line)
            self.notices += [(now, text) for text in texts if self._unsolicited.search(text)]

    @contextmanager
    def recording(self) -> Iterator[bytearray]:
        """Gives the latest of the bytes that arrive from now on."""
        self._recording = bytearray()
        try:
            yield self._recording
        finally:
            self._recording = None

    async def more(self, until: float) -> None:
        self._arrived.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout_at(until):
                await self._arrived.wait()

    def received(self, request: Request) -> Received:
        data = bytes(self._data)
        if self._echo:  # until it has come, nothing can be the reply
            return Received(data.partition(self._echo)[2], unsolicited=self._unsolicited)
        if self._after_return and not request.binary:
            data = data.removeprefix(b"\n")
        return Received(data, self._head, self._cut, self._ends_lines, self._unsolicited)

    def said(self, request: Request) -> bytes:
        """All that was received, except an echo, which even a bus or a hung modem can send."""
        data = bytes(self._data)
        if request.binary:
            return data.replace(request.data, b"", 1)
        data = data.removeprefix(b"\n") if self._after_return else data
        if (echo := request.data.strip()) and echo in data:
            return data.replace(echo, b"", 1).lstrip()
        return data
