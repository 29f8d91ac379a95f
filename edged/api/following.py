"""Doing a run's work in the background, and reading its entries as they reach the disk."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from edged.core import entries as e
from edged.core.journal import Paused
from edged.core.waiting import await_to_end
from edged.runtime.events import records
from edged.store import RunJournal, Store


async def follow(
    store: Store, journal: RunJournal, after: int, work: Callable[[], Coroutine[Any, Any, object]]
) -> AsyncGenerator[e.Record, None]:
    """What `work` raises is raised after the last entry. Leaving early cancels it."""

    async def finish() -> None:
        try:
            await work()
        except (Exception, Paused):
            await journal.commit()
            raise
        await journal.commit()

    running = asyncio.create_task(finish())
    running.add_done_callback(lambda _: journal.wake_followers())
    try:
        async for record in records(
            store, journal.row, after, lambda: None if running.done() else journal
        ):
            yield record
    finally:
        running.cancel()
        await await_to_end(asyncio.gather(running, return_exceptions=True))
    running.result()
