"""Runs commands on a serial port, and never mistakes a late reply for that of a later request."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from edged.devices import Match, Reply, ToolError, at_step, format_duration
from edged_adapters.uart import v250
from edged_adapters.uart.exchange import Exchanger
from edged_adapters.uart.framing import Frame
from edged_adapters.uart.inbox import Inbox
from edged_adapters.uart.port import Port
from edged_adapters.uart.settings import Request, UartSettings
from edged_adapters.uart.simulator import SimulatedPort

_RESULT_CODE = 2
"""Seconds to wait for an OK that is missing, so that it cannot confirm the write that follows."""
_BACKLOG = 1
"""Seconds for a USB device to hand over what it kept while its port was closed."""


@dataclass(frozen=True)
class _LateReply:
    """A reply that did not come in time, and still might."""

    requests: Sequence[Request]
    since: float
    until: float


class Channel:
    def __init__(
        self,
        settings: UartSettings,
        port: Port | SimulatedPort,
        inbox: Inbox,
        redact: Callable[[str], str],
    ):
        self._settings, self._port, self._inbox = settings, port, inbox
        self._line = Exchanger(settings, port, inbox, redact)
        self.sync = settings.sync.request({}) if settings.sync else None
        self._late_reply: _LateReply | None = None
        self._overdue = False
        """Whether edged stopped waiting for a reply that could still come."""
        self._in_sync = False
        """Whether `sync` has shown that no late reply is on its way."""
        self._sync_pending = False
        self._alive = False
        """Whether the device has sent anything during this command, or late for the last one."""

    async def open(self) -> None:
        if not self._port.is_open:
            await self._port.open()
            self._inbox.opened()
            self._in_sync = False

    def expect_late_reply(
        self, requests: Sequence[Request], timeout: float, due_in: float = 0
    ) -> None:
        """Note that the replies to these requests may still arrive."""
        if (
            any(one.has_reply for one in requests)
            and (left := due_in + self._late_window(timeout)) > 0
        ):
            now = asyncio.get_running_loop().time()
            self._late_reply = _LateReply(requests, now, now + left)
        self._in_sync = False

    async def run_steps(
        self, requests: Sequence[Request], timeout: float, *, writes: bool
    ) -> Reply:
        with self.command():
            await self.resynchronise(timeout, writes=writes)
            reply = Reply()
            for index, request in enumerate(requests):
                with at_step(index, writes=writes):
                    if request.listen:
                        await self._listen(reply, timeout)
                    elif frame := await self.ask(request, timeout, writes=writes):
                        self._refuse(request, frame)
                        self.add(reply, request, frame)
                await asyncio.sleep(request.pause)
            return reply

    @contextmanager
    def command(self) -> Iterator[None]:
        """Wrap one command. A `timeout` becomes `bad_reply` if the device sent anything at all."""
        self._alive = False
        self._note_late_bytes()
        try:
            yield
        except ToolError as error:
            if error.code == "timeout" and self._alive:
                message = f"{error.message}, though the device is not silent"
                raise ToolError("bad_reply", message, sent=error.sent) from error
            raise

    @property
    def expects_late_reply(self) -> bool:
        return self._late_reply is not None

    async def probe(self, timeout: float) -> bool:
        """Send `sync`, and return whether it was answered. If so, no late reply can follow."""
        try:
            answered = bool(self.sync and await self._sync(self.sync, timeout, writes=False))
        except ToolError as error:
            if error.code == "absent":
                raise
            answered = error.code == "rejected"
        if answered:
            self._late_reply = None
        return answered

    async def resynchronise(self, timeout: float, *, writes: bool) -> None:
        """Get past any late reply, by sending `sync` or else by waiting for it."""
        late = self._late_reply
        if self.sync and (late or (writes and not self._in_sync)):
            await self._sync(self.sync, timeout, writes=writes)
        elif late:
            now = asyncio.get_running_loop().time
            while (
                not (arrived := self._has_arrived(late))
                and self._port.is_open
                and now() < late.until
            ):
                await self._inbox.more(late.until)
            self._note_late_bytes()
            self._overdue = not arrived
        self._late_reply = None

    def _note_late_bytes(self) -> None:
        if self._late_reply and self._inbox.first_at is not None:
            self._alive |= self._inbox.last_at > self._late_reply.since

    def _has_arrived(self, late: _LateReply) -> bool:
        with suppress(ToolError):  # a pattern that ran out of time, which has been reported
            frames = (self._line.find(one, self._inbox.received(one)) for one in late.requests)
            return any(frame and not frame.open_ended for frame in frames)
        return False

    async def _sync(self, request: Request, timeout: float, *, writes: bool) -> bool:
        """Send `sync`, and return whether it was answered."""
        doubtful, self._sync_pending = self._sync_pending, True
        try:
            frame = await self.ask(request, timeout, writes=False)
            if frame and request.at is None:
                self._refuse(request, frame)
        except ToolError as error:
            if error.code == "bad_reply" and not writes:
                return False  # it is alive, and has had a whole timeout to send late replies
            raise ToolError(
                error.code, error.message, sent=False, at_fault=error.at_fault
            ) from error
        if doubtful and not writes:
            return True
        if doubtful:  # that reply may have been an earlier sync's, with this one's still to come
            await asyncio.sleep(self._late_window(timeout))
        elif writes and frame and request.at is not None and not v250.closed(frame):
            await asyncio.sleep(_RESULT_CODE)
        self._in_sync, self._sync_pending = True, False
        return True

    def _late_window(self, timeout: float) -> float:
        return 2 * timeout if self._settings.late is None else self._settings.late

    async def ask(self, request: Request, timeout: float, *, writes: bool) -> Frame | None:
        levels = {"dtr": request.dtr, "rts": request.rts}
        if given := {name: level for name, level in levels.items() if level is not None}:
            await self._port.lines(**given)
        frame = None
        try:
            frame = await self._line.ask(request, timeout, writes=writes, overdue=self._overdue)
        finally:
            self._alive |= bool(frame or (self._line.sent and self._inbox.said(request)))
            if not frame and self._line.sent:
                self.expect_late_reply([request], timeout)
        if frame and request.data:
            self._overdue = False
        return frame

    async def _listen(self, reply: Reply, timeout: float) -> None:
        """Add what the device sends from now on. What it sent earlier may no longer be true."""
        inbox, now = self._inbox, asyncio.get_running_loop().time
        await asyncio.sleep(inbox.opened_at + _BACKLOG - now())
        self._port.drain()
        with inbox.recording() as recorded:
            until = now() + timeout
            while self._port.is_open and now() < until:
                await inbox.more(until)
            self._port.drain()  # if the event loop was held up, it is all still in the kernel
        if not self._port.is_open:
            raise ToolError("absent", f"{self._settings.port} has gone", sent=False)
        if not recorded:
            message = f"{self._settings.port} was silent for {format_duration(timeout)}"
            raise ToolError("timeout", message, sent=False)
        heard = recorded.decode(errors="replace")
        notices = (text for at, text in inbox.notices if at >= inbox.opened_at)
        reply.captured |= {"heard": heard, "unsolicited": "\n".join(notices)}
        reply.text += heard

    def _refuse(self, request: Request, frame: Frame) -> None:
        if frame.refused:
            said = self._line.quote(frame.text.encode(), request)
            raise ToolError("rejected", f"the device answered {said}")

    def add(self, reply: Reply, request: Request, frame: Frame) -> None:
        if request.binary:
            data = frame.text.encode("latin-1")
            reply.text = f"{reply.text} {data.hex(' ')}".lstrip()
            if request.layout:
                reply.captured |= request.layout.decode(data[len(request.header) :])
        elif frame.match:
            _capture(reply, frame.match)
            reply.text += frame.match.string[: frame.match.end()]
        else:
            reply.text += f"AT{request.at}\n{frame.text}"
            if request.expect and (match := request.expect.search(frame.text)):
                _capture(reply, match)
            elif request.expect:
                self._refuse(request, frame)
                asked = self._line.quote(request.data, request)
                said = self._line.quote(frame.text.encode(), request)
                raise ToolError("bad_reply", f"unexpected reply to {asked}: {said}")


def _capture(reply: Reply, match: Match) -> None:
    for name, value in match.groupdict().items():
        if value is not None or name not in reply.captured:
            reply.captured[name] = value
