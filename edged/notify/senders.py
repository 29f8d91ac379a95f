"""Sending notifications: in order, at least once, however long the uplink is down."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial
from typing import TYPE_CHECKING

import msgspec
import structlog

from edged.core import supervision
from edged.core.data import Values, printable, shorten
from edged.core.errors import EdgedError, Invalid, StoreError
from edged.core.supervision import Supervisor
from edged.diagnosis.findings import Finding
from edged.notify.reminders import remind
from edged.site.recipients import Recipient
from edged.site.site import Site
from edged.store import Store
from edged.syntax import comparable
from edged.views.status import RecipientStatus, Status

if TYPE_CHECKING:
    from edged.notify.mqtt import Remote

log = structlog.get_logger()

Send = Callable[[Values], Awaitable[None]]
Connection = AbstractAsyncContextManager[Send]

_MAX_BACKOFF = 60


class Senders:
    """One for each recipient, so that a dead one holds up no other."""

    def __init__(
        self,
        site: Site,
        store: Store,
        supervisor: Supervisor,
        read_status: Callable[[], Status],
        findings: Callable[[str], Awaitable[list[Finding]]],
        remote: Callable[[], "Remote"],
    ):
        """`findings` gives an incident's, once known. `remote` is for a site with operators."""
        self._remote = remote
        self._site, self._store, self._supervisor = site, store, supervisor
        self._read_status, self._findings = read_status, findings
        self._tasks: dict[str, tuple[object, asyncio.Task[None]]] = {}
        self._problems: dict[str, str | None] = {}
        self._dropped: Counter[str] = Counter()
        """Since the last that was delivered."""
        self._refused: Counter[str] = Counter()
        self._refusals: dict[str, str] = {}
        self._sent: dict[str, str] = {}
        """So that a store that cannot be written does not have the same one sent for ever."""

    async def update(self, site: Site) -> None:
        """Start, stop or restart senders, to match the site file."""
        self._site, wanted = site, site.spec.notify
        for name, (was, task) in list(self._tasks.items()):
            if self._identity(name) != was:
                del self._tasks[name]
                task.cancel()
        with suppress(StoreError):  # each sender tries again, and reports it
            await self._store.outbox.set_recipients(wanted)
        for name in wanted.keys() - self._tasks.keys():
            self._tasks[name] = (
                self._identity(name),
                self._supervisor.keep_running(
                    f"notifying {name}", partial(self._send_for_ever, name, wanted[name])
                ),
            )

    async def reconnect(self) -> None:
        """Drop the connection that carries commands, and make a new one."""
        if running := self._tasks.pop(self._site.spec.broker or "", None):
            await supervision.stop(running[1])
        await self.update(self._site)

    async def stop(self) -> None:
        await supervision.stop(*(task for _, task in self._tasks.values()))

    def status(self) -> list[RecipientStatus]:
        waiting = self._store.outbox.waiting()
        return [
            RecipientStatus(
                name=name,
                waiting=waiting.get(name, 0),
                problem=self._problems.get(name),
                refused=self._refused[name],
                refusal=self._refusals.get(name),
            )
            for name in sorted(self._tasks)
        ]

    def _identity(self, name: str) -> object:
        return comparable(self._site.spec.notify.get(name)), self._takes_commands(name)

    def _takes_commands(self, name: str) -> bool:
        return bool(self._site.spec.operators) and name == self._site.spec.broker

    async def _send_for_ever(self, name: str, to: Recipient) -> None:
        backoff, connect = 1, self._connector(name, to)
        while True:
            try:
                await self._store.outbox.set_recipients(self._site.spec.notify)
                async with connect() as send:
                    while True:
                        await self._deliver(name, to, send)
                        backoff, self._problems[name] = 1, None
                        await self._wait_for_more(name, to)
            except Exception as error:
                cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
                problem = self._site.secrets.redact(str(cause) or type(cause).__name__)
                if not isinstance(cause, EdgedError | OSError):
                    problem = self._supervisor.report(f"notifying {name}", cause)
                elif not self._problems.get(name):
                    log.warning(
                        "notifications are held, and will be tried again", to=name, cause=problem
                    )
                self._problems[name] = printable(shorten(problem))
            await self._store.clock.sleep(backoff)
            backoff = min(2 * backoff, _MAX_BACKOFF)

    async def _wait_for_more(self, name: str, to: Recipient) -> None:
        store = self._store
        due = await remind(store, name, to.remind, self._read_status) if to.remind else None
        with suppress(TimeoutError):
            async with store.clock.deadline(due):
                await store.outbox.changed()

    async def _deliver(self, name: str, to: Recipient, send: Send) -> None:
        outbox = self._store.outbox
        while notification := outbox.next(name):
            if notification["id"] != self._sent.get(name):
                dropped = self._dropped[name] + notification["dropped"]
                if to.wants(notification["event"]) and notification.get("to", name) == name:
                    accepted = await self._send(name, send, notification | {"dropped": dropped})
                    dropped = 0 if accepted else dropped + 1
                self._sent[name], self._dropped[name] = notification["id"], dropped
            await outbox.delivered(name, notification["seq"])

    async def _send(self, name: str, send: Send, notification: Values) -> bool:
        """False if the recipient refuses this very one, which would hold up all the rest."""
        notification, board = await self._with_findings(notification), self._site.name
        try:
            await send(notification | {"board": board, "text": f"{board}: {notification['text']}"})
        except Invalid as error:
            log.error("a notification was refused, and is dropped", to=name, cause=str(error))
            self._refused[name] += 1
            self._refusals[name] = error.message
            return False
        return True

    async def _with_findings(self, notification: Values) -> Values:
        """They are added here, because a notification is stored before anything is known."""
        if not notification.get("incident"):
            return notification
        findings, text = await self._findings(str(notification["incident"])), notification["text"]
        if findings and notification.get("change") not in ("closed", "abandoned"):
            text += printable(f" (found: {', '.join(one.cause for one in findings)})")
        return notification | {"findings": msgspec.to_builtins(findings), "text": text}

    def _connector(self, name: str, to: Recipient) -> Callable[[], Connection]:
        if to.is_apprise:
            from edged.notify.apprise import Apprise

            return Apprise(to, self._site.secrets).connect
        return partial(self._connect, name, to)

    def _connect(self, name: str, to: Recipient) -> Connection:
        if to.mqtt:
            from edged.notify.mqtt import connect

            remote = self._remote() if self._takes_commands(name) else None
            return connect(name, to, self._site, self._store, self._read_status, remote)
        from edged.notify.direct import program, webhook

        return program(to) if to.run else webhook(to, self._site.secrets)
