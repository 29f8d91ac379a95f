"""Requests and replies on a serial port, such that no reply is taken for another request's."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from edged.devices import Match, Reply, ToolError, at_step, shorten, spell
from edged_adapters.uart.inbox import MAX_REPLY, Inbox
from edged_adapters.uart.port import Port
from edged_adapters.uart.settings import Request, UartSettings
from edged_adapters.uart.simulator import SimulatedPort

_FLOW_CONTROL_POLL = 0.01


@dataclass(frozen=True)
class _Debt:
    """A reply that never came, and still might."""

    requests: Sequence[Request]
    until: float


class Channel:
    """Its deadlines are the event loop's own, since they measure a real wire."""

    def __init__(
        self,
        settings: UartSettings,
        port: Port | SimulatedPort,
        inbox: Inbox,
        redact: Callable[[str], str],
    ):
        self._settings, self._port, self._inbox, self._redact = settings, port, inbox, redact
        self._debt: _Debt | None = None
        self._in_step = False
        """Whether `sync` has shown that nothing is owed."""
        self._sync_owed = False

    async def open(self) -> None:
        if not self._port.is_open:
            await self._port.open()
            self._in_step = False

    def owe(self, requests: Sequence[Request], timeout: float, due_in: float = 0) -> None:
        if any(one.patterns for one in requests) and (left := due_in + self._late(timeout)) > 0:
            self._debt = _Debt(requests, asyncio.get_running_loop().time() + left)
        self._in_step = False

    async def converse(self, requests: Sequence[Request], timeout: float, *, writes: bool) -> Reply:
        await self.resynchronise(timeout, writes=writes)
        reply = Reply()
        for index, request in enumerate(requests):
            with at_step(index, writes=writes):
                levels = {"dtr": request.dtr, "rts": request.rts}
                if given := {name: level for name, level in levels.items() if level is not None}:
                    await self._port.lines(**given)
                if found := await self._ask(request, timeout):
                    self._add(reply, request, found)
            await asyncio.sleep(request.pause)
        return reply

    async def resynchronise(self, timeout: float, *, writes: bool) -> None:
        debt, sync = self._debt, self._settings.sync
        if sync and (debt or (writes and not self._in_step)):
            await self._sync(sync.request({}), timeout, writes=writes)
        elif debt:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(debt.until):
                    while not self._paid(debt) and self._port.is_open:
                        await self._inbox.more()
        self._debt = None

    def _paid(self, debt: _Debt) -> bool:
        with suppress(ToolError):  # a pattern that ran out of time, which has been reported
            return any(map(self._inbox.match, debt.requests))
        return False

    async def _sync(self, request: Request, timeout: float, *, writes: bool) -> None:
        doubtful, self._sync_owed = self._sync_owed, True
        try:
            await self._ask(request, timeout)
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

    async def _ask(self, request: Request, timeout: float) -> "Match | None":
        port, inbox = self._port, self._inbox
        data = unsent = request.data
        port.discard_input()
        inbox.clear(echo=data if self._settings.echo else b"")
        found = None
        try:
            async with asyncio.timeout(timeout):
                while port.is_open:
                    if not (unsent := unsent[port.write(unsent) :]):
                        break
                    await asyncio.sleep(_FLOW_CONTROL_POLL)
                while request.patterns and not (found := inbox.match(request)):
                    if not port.is_open or inbox.overflowed:
                        break
                    await inbox.more()
        except TimeoutError:
            port.discard_output()
        finally:
            if not found and unsent != data:
                self.owe([request] * bool(request.patterns), timeout)
        if unsent or (request.patterns and not found):
            sent = unsent != data or (request.dtr, request.rts) != (None, None)
            raise self._failure(request, timeout, sent=sent)
        if found and found[0] is request.reject:
            raise ToolError("rejected", f"the device answered {self._quote(found[1][0], request)}")
        return found[1] if found else None

    def _add(self, reply: Reply, request: Request, found: Match) -> None:
        if request.binary:
            reply.text = f"{reply.text} {found[0].encode('latin-1').hex(' ')}".lstrip()
            if request.layout:
                reply.captured |= request.layout.decode(found[1].encode("latin-1"))
            return
        for name, value in found.groupdict().items():
            if value is not None or name not in reply.captured:
                reply.captured[name] = value
        reply.text += found.string[: found.end()]

    def _failure(self, request: Request, timeout: float, *, sent: bool) -> ToolError:
        asked = request.data.decode("latin-1" if request.binary else "utf-8")
        quoted, heard = self._quote(asked, request), self._inbox.text(binary=request.binary)
        if not self._port.is_open:
            return ToolError("absent", f"{self._settings.port} has gone", sent=sent)
        if self._inbox.overflowed:
            return ToolError("bad_reply", f"the reply to {quoted} passed {MAX_REPLY // 1024} KiB")
        if heard.replace(asked.strip(), "", 1).strip():
            message = f"unexpected reply to {quoted}: {self._quote(heard, request)}"
            return ToolError("bad_reply", message)
        return ToolError("timeout", f"no reply to {quoted} after {spell(timeout)}", sent=sent)

    def _quote(self, text: str, request: Request) -> str:
        if request.binary:
            return repr(shorten(self._redact(text).encode("latin-1").hex(" ")))
        return repr(shorten(self._redact(text.strip())))
