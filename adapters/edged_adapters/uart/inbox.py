"""What a serial device has said since the last request, less its echo and its unsolicited lines."""

import asyncio
from collections import deque

from edged.devices import Match, Pattern
from edged_adapters.uart.settings import Request

MAX_REPLY = 16 * 1024

_KEPT = 100
_LONGEST_LINE = 1024


class Inbox:
    def __init__(self, unsolicited: Pattern | None):
        self._unsolicited = unsolicited
        self._data = bytearray()
        self._echo = b""
        self._line = b""
        self._arrived = asyncio.Event()
        self.notices: deque[tuple[float, str]] = deque(maxlen=_KEPT)
        """The latest unsolicited lines, with the event loop's time for each."""

    @property
    def overflowed(self) -> bool:
        return len(self._data) > MAX_REPLY

    def clear(self, echo: bytes) -> None:
        self._data.clear()
        self._echo = echo

    def receive(self, data: bytes) -> None:
        if not self.overflowed:
            self._data += data
        if self._unsolicited:
            *lines, rest = (self._line + data).split(b"\n")
            self._line, now = rest[-_LONGEST_LINE:], asyncio.get_running_loop().time()
            texts = (line[:_LONGEST_LINE].decode(errors="replace").strip() for line in lines)
            self.notices += [(now, text) for text in texts if self._unsolicited.search(text)]
        self._arrived.set()

    async def more(self) -> None:
        self._arrived.clear()
        await self._arrived.wait()

    def text(self, *, binary: bool) -> str:
        # Until the echo has come, nothing can be the reply.
        data = self._data.partition(self._echo)[2] if self._echo else self._data
        if binary:
            return data.decode("latin-1")
        text, unasked = data.decode(errors="replace"), self._unsolicited
        if not unasked:
            return text
        return "".join(line for line in text.splitlines(True) if not unasked.search(line.strip()))

    def match(self, request: Request) -> tuple[Pattern, Match] | None:
        """The match that starts first. At the same place, a refusal wins."""
        text = self.text(binary=request.binary)
        found = [
            (pattern, match) for pattern in request.patterns if (match := pattern.search(text))
        ]
        return min(found, key=lambda pair: pair[1].start(), default=None)
