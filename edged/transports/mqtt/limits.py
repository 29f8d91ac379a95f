"""Bounds on the memory, time and disk that messages from the broker can cost."""

import asyncio
from collections import Counter
from contextlib import suppress

import aiomqtt
import structlog

from edged.core.clock import Clock
from edged.core.data import printable, shorten
from edged.core.errors import StoreError
from edged.core.waiting import Broadcast
from edged.fleet.protocol import MAX_MESSAGE
from edged.store.ledger import StoredLedger

log = structlog.get_logger()

RECORDS_AT_ONCE = 5
RECORD_EVERY = 1800
"""For each kind of refusal. A flood must not push real writes out of the audit trail."""

_QUEUED = 200
_QUEUED_BYTES = 3 * MAX_MESSAGE


class Allowance:
    """A token bucket."""

    def __init__(self, clock: Clock, size: float, per_second: float):
        self._clock, self._size, self._rate = clock, size, per_second
        self._left, self._counted = size, clock.uptime()

    @property
    def left(self) -> float:
        now = self._clock.uptime()
        self._left = min(self._size, self._left + (now - self._counted) * self._rate)
        self._counted = now
        return self._left

    def spend(self, amount: float) -> None:
        self._left = self.left - amount


class Inbox(asyncio.Queue[aiomqtt.Message]):
    """Drops what does not fit. aiomqtt's own limit would log a line for each, and ignores size."""

    _bytes = 0

    def put_nowait(self, item: aiomqtt.Message) -> None:
        item.payload = item.payload[: MAX_MESSAGE + 1]
        if self.qsize() < _QUEUED and self._bytes + len(item.payload) <= _QUEUED_BYTES:
            self._bytes += len(item.payload)
            super().put_nowait(item)

    def get_nowait(self) -> aiomqtt.Message:
        item = super().get_nowait()
        self._bytes -= len(item.payload)
        return item


class Refusals:
    """Records each refusal or, when there are many of one kind, how many there were."""

    def __init__(self, ledger: StoredLedger, clock: Clock):
        self._ledger, self._clock = ledger, clock
        self._allowances: dict[str, Allowance] = {}
        self._unrecorded = Counter[str]()
        self._counted = Broadcast()

    async def add(self, code: str, message: str, by: str = "") -> None:
        """`code` is one of a few fixed words."""
        fresh = Allowance(self._clock, RECORDS_AT_ONCE, 1 / RECORD_EVERY)
        if (allowance := self._allowances.setdefault(code, fresh)).left < 1:
            self._unrecorded[code] += 1
            self._counted.notify()
            return
        allowance.spend(1)
        await self._record(f"{code}: {printable(shorten(message, 300))}", by)

    async def record_counts(self) -> None:
        """Until cancelled, and once more then."""
        while True:
            if not self._unrecorded:
                await self._counted.wait()
            try:
                await self._clock.sleep(RECORD_EVERY)
            finally:
                counts, self._unrecorded = self._unrecorded, Counter()
                listed = ", ".join(f"{count:,} {code}" for code, count in counts.items())
                await self._record(f"more, which are only counted: {listed}")

    async def _record(self, note: str, by: str = "") -> None:
        log.warning("a command was refused", cause=note, by=by or None)
        with suppress(StoreError):
            await self._ledger.note("command refused", by=by, note=note)
