"""Rebooting the board: the one write whose outcome only the next boot can tell.

The intent holds the boot id. Another id means that the reboot happened, and the same id at the
deadline that it did not. So the call is never in doubt, wherever the daemon stopped.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from edged.actions.call import Call
from edged.core import entries as e
from edged.core.clock import Clock, format_duration
from edged.core.data import Json, shorten
from edged.core.errors import ToolError
from edged.core.journal import Journal
from edged.core.waiting import Broadcast

NOTICE = 15
"""The seconds for which a reboot waits for its notification to be delivered."""
PATIENCE = 900
"""The seconds for which it waits for other writes to end. The longest pulse is shorter."""
BOOT_TIME = 300
"""The uptime before a watch's run, or one that has been through a reboot, may ask for a reboot."""


def plan(call: Call) -> e.Reboot | None:
    """What the call's intent must hold, if it is a reboot."""
    if not call.spec.reboots:
        return None
    journal = call.slot.journal
    checked = journal.progress.root.checked
    why = call.request.why or (checked.cause if checked else "")
    due = journal.clock.now() + NOTICE + call.timeout
    return e.Reboot(journal.clock.boot, due, shorten(why, 1000))


def boot_time_left(call: Call) -> float:
    """A board that has only just started fails many checks, which is no ground to reboot it."""
    journal = call.slot.journal
    is_automatic = journal.progress.facts.rebooted or journal.options.by == "watch"
    return max(0, BOOT_TIME - journal.clock.uptime()) if call.spec.reboots and is_automatic else 0


class Reboots:
    """Carries out reboots, and keeps them apart from all other writes."""

    def __init__(self, delivered: Callable[[], Awaitable[None]] | None = None):
        """`delivered` returns once no notification is waiting to be sent."""
        self._delivered = delivered
        self._writes = 0
        self._preparing = False
        self._due: float | None = None
        """While a reboot is expected, its deadline."""
        self._changed = Broadcast()

    @asynccontextmanager
    async def admit(self, call: Call) -> AsyncIterator[None]:
        """Hold a write back while a reboot is expected, and a reboot while there are writes.

        A reboot that is still waiting holds up nothing, since another write may be more urgent.
        """
        clock, reboots = call.slot.journal.clock, call.spec.reboots
        waited = await self._wait_for_quiet(clock) if reboots else False
        while self._is_closed(clock):
            await self._next_change(clock)
        self._writes += 1
        self._preparing = reboots
        try:
            if waited and call.request.recheck and not call.slot.scope.closing:
                await call.request.recheck()
            yield
        finally:
            self._writes -= 1
            self._preparing = False
            self._changed.notify()

    async def carry_out(self, call: Call, request: Callable[[Call], Awaitable[Json]]) -> e.Called:
        """Ask for the reboot whose intent was just appended. If it comes, this never returns."""
        journal, intent = call.slot.journal, call.slot.last
        assert isinstance(intent, e.Intent)
        self.expect(journal)
        try:
            await journal.commit()
            await self._give_notice(journal.clock)
        except asyncio.CancelledError:
            self._record(journal, intent, ToolError("interrupted", "it was called off in time"))
            raise
        cause = ""
        try:
            await request(call)
        except ToolError as error:
            if not error.sent or error.code == "rejected":
                return await self._commit(journal, intent, error)
            cause = f"; {error.message}"  # the shutdown itself may have cut off the reply
        else:
            if call.device.adapter.simulated:
                return await self._commit(journal, intent, None)
        return await self._await_boot(journal, intent, cause)

    def expect(self, journal: Journal) -> None:
        """Hold back all writes if this run has asked for a reboot that may yet come."""
        for _, reboot in _unsettled(journal):
            if reboot.boot == journal.clock.boot:
                self._due = reboot.due

    async def settle(self, journal: Journal) -> None:
        """Record the outcome of a reboot that the run asked for before it was interrupted."""
        for intent, _ in _unsettled(journal):
            await self._await_boot(journal, intent)

    async def _await_boot(self, journal: Journal, intent: e.Intent, cause: str = "") -> e.Called:
        assert intent.reboot is not None
        if intent.reboot.boot != journal.clock.boot:
            return await self._commit(journal, intent, None)
        await journal.clock.sleep_until(intent.reboot.due)
        message = f"the board did not reboot within {format_duration(intent.timeout)}{cause}"
        return await self._commit(journal, intent, ToolError("timeout", message))

    async def _commit(
        self, journal: Journal, intent: e.Intent, error: ToolError | None
    ) -> e.Called:
        outcome = self._record(journal, intent, error)
        await journal.commit()
        return outcome

    def _record(self, journal: Journal, intent: e.Intent, error: ToolError | None) -> e.Called:
        assert intent.reboot is not None
        outcome = e.Called(
            task=intent.task,
            slot=intent.slot,
            tool=intent.tool,
            args=intent.args,
            effect=intent.effect,
            status="failed" if error else "ok",
            result=None if error else {},
            error=e.Fault(error.code, error.message, intent.tool) if error else None,
        )
        journal.append(outcome)
        if self._due == intent.reboot.due:
            self._due = None
            self._changed.notify()
        return outcome

    async def _give_notice(self, clock: Clock) -> None:
        if self._delivered:
            with suppress(TimeoutError):
                async with clock.deadline(clock.now() + NOTICE):
                    await self._delivered()

    async def _wait_for_quiet(self, clock: Clock) -> bool:
        """Wait until nothing is being written. Returns whether there was anything to wait for."""
        waited, limit = False, clock.now() + PATIENCE
        while self._writes or self._is_closed(clock):
            if clock.now() >= limit:
                message = f"other writes have been under way for {format_duration(PATIENCE)}"
                raise ToolError("owned", message, sent=False)
            waited = True
            await self._next_change(clock, limit)
        return waited

    def _is_closed(self, clock: Clock) -> bool:
        return self._preparing or (self._due is not None and clock.now() < self._due)

    async def _next_change(self, clock: Clock, limit: float | None = None) -> None:
        ahead = (one for one in (self._due, limit) if one is not None and one > clock.now())
        with suppress(TimeoutError):
            async with clock.deadline(min(ahead, default=None)):
                await self._changed.wait()


def _unsettled(journal: Journal) -> list[tuple[e.Intent, e.Reboot]]:
    lasts = (slot[-1] for log in journal.progress.root.walk() for slot in log.slots.values())
    return [(one, one.reboot) for one in lasts if isinstance(one, e.Intent) and one.reboot]
