"""Requests and replies on a serial port, such that no reply is taken for another request's."""

import asyncio
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from edged.devices import Reply, ToolError, shorten, spell
from edged_adapters.uart.port import Port
from edged_adapters.uart.settings import Request, UartSettings

MAX_REPLY = 16 * 1024

_FLOW_CONTROL_POLL = 0.01


@dataclass(frozen=True)
class _Debt:
    """A reply that never came, and still might."""

    patterns: Sequence[re.Pattern[str]]
    until: float


class Channel:
    """Its deadlines are the event loop's own, since they measure a real wire."""

    def __init__(self, settings: UartSettings, redact: Callable[[str], str]):
        self._settings = settings
        self._redact = redact
        self._port = Port(settings, self._receive)
        self._buffer = bytearray()
        self._arrived = asyncio.Event()
        self._debt: _Debt | None = None
        self._in_step = False
        """Whether `sync` has shown that nothing is owed."""
        self._sync_owed = False

    async def open(self) -> None:
        if not self._port.is_open:
            await self._port.open()
            self._in_step = False

    def close(self) -> None:
        self._port.close()

    def owe(self, patterns: Sequence[re.Pattern[str]], timeout: float, due_in: float = 0) -> None:
        if patterns and (left := due_in + self._late(timeout)) > 0:
            self._debt = _Debt(patterns, asyncio.get_running_loop().time() + left)
        self._in_step = False

    async def converse(self, requests: Sequence[Request], timeout: float, *, writes: bool) -> Reply:
        await self.resynchronise(timeout, writes=writes)
        reply = Reply()
        for number, request in enumerate(requests):
            try:
                await self._ask(request, timeout, reply)
            except ToolError as error:
                if number == 0:
                    raise
                # The earlier steps happened, so this is neither a clean refusal nor unsent.
                code = "bad_reply" if error.code == "rejected" and writes else error.code
                raise ToolError(code, f"at step {number + 1}: {error.message}") from None
            await asyncio.sleep(request.pause)
        return reply

    async def resynchronise(self, timeout: float, *, writes: bool) -> None:
        debt, sync = self._debt, self._settings.sync
        if sync and (debt or (writes and not self._in_step)):
            await self._sync(sync.request({}), timeout, writes=writes)
        elif debt:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(debt.until):
                    while not _first_match(debt.patterns, self._text()) and self._port.is_open:
                        await self._more()
        self._debt = None

    async def _sync(self, request: Request, timeout: float, *, writes: bool) -> None:
        doubtful, self._sync_owed = self._sync_owed, True
        try:
            await self._ask(request, timeout, Reply())
        except ToolError as error:
            if error.code == "bad_reply" and not writes:
                return  # it is alive, and has had a whole timeout to say what it owed
            raise ToolError(error.code, error.message, sent=False) from None
        if doubtful and not writes:
            return
        if doubtful:  # that reply may have been an earlier sync's, with this one's still to come
            await asyncio.sleep(self._late(timeout))
        self._in_step, self._sync_owed = True, False

    def _late(self, timeout: float) -> float:
        return 2 * timeout if self._settings.late is None else self._settings.late

    async def _ask(self, request: Request, timeout: float, reply: Reply) -> None:
        patterns = [pattern for pattern in (request.reject, request.expect) if pattern]
        data = unsent = request.send.encode()
        self._port.discard_input()
        self._buffer.clear()
        found = None
        try:
            async with asyncio.timeout(timeout):
                while self._port.is_open:
                    if not (unsent := unsent[self._port.write(unsent) :]):
                        break
                    await asyncio.sleep(_FLOW_CONTROL_POLL)
                while patterns and not (found := _first_match(patterns, self._text())):
                    if not self._port.is_open or len(self._buffer) > MAX_REPLY:
                        break
                    await self._more()
        except TimeoutError:
            self._port.discard_output()
        finally:
            if patterns and not found and unsent != data:
                self.owe(patterns, timeout)
        if unsent or (patterns and not found):
            raise self._failure(request, timeout, sent=unsent != data)
        if found:
            if found.re is request.reject:
                raise ToolError("rejected", f"the device answered {self._quote(found[0])}")
            for name, value in found.groupdict().items():
                if value is not None or name not in reply.captured:
                    reply.captured[name] = value
            reply.text += found.string[: found.end()]

    def _failure(self, request: Request, timeout: float, *, sent: bool) -> ToolError:
        asked, heard = self._quote(request.send), self._text()
        if not self._port.is_open:
            return ToolError("absent", f"{self._settings.port} has gone", sent=sent)
        if len(self._buffer) > MAX_REPLY:
            return ToolError("bad_reply", f"the reply to {asked} passed {MAX_REPLY // 1024} KiB")
        if heard.replace(request.send.strip(), "", 1).strip():
            return ToolError("bad_reply", f"unexpected reply to {asked}: {self._quote(heard)}")
        return ToolError("timeout", f"no reply to {asked} after {spell(timeout)}", sent=sent)

    def _quote(self, text: str) -> str:
        return repr(shorten(self._redact(text.strip())))

    def _text(self) -> str:
        return self._buffer.decode(errors="replace")

    def _receive(self, data: bytes) -> None:
        if len(self._buffer) <= MAX_REPLY:
            self._buffer += data
        self._arrived.set()

    async def _more(self) -> None:
        self._arrived.clear()
        await self._arrived.wait()


def _first_match(patterns: Sequence[re.Pattern[str]], text: str) -> re.Match[str] | None:
    """The match that starts first. At the same place, the earlier pattern wins."""
    found = filter(None, (pattern.search(text) for pattern in patterns))
    return min(found, key=re.Match.start, default=None)
