"""Running the tasks of one step side by side."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from edged.core.entries import Pause
from edged.core.errors import StoreError
from edged.core.journal import Halt, Journal, Paused, until_ready
from edged.core.waiting import see_through


async def run_together(journal: Journal, tasks: Sequence[Callable[[], Awaitable[None]]]) -> None:
    """Run tasks until each has finished, failed or paused, and then raise what came of it.

    A failure stops no sibling, which may be in the middle of a write. A paused task goes on as
    soon as its pause is over, without waiting for a slow sibling.
    """
    if len(tasks) == 1:
        await tasks[0]()
    elif tasks:
        await _Step(journal, len(tasks)).run(tasks)


class _Step:
    def __init__(self, journal: Journal, size: int):
        self._journal = journal
        self._busy = size
        self._idle = asyncio.Event()
        self._paused: dict[int, Sequence[Pause]] = {}
        self._failed: dict[int, BaseException] = {}

    async def run(self, tasks: Sequence[Callable[[], Awaitable[None]]]) -> None:
        workers = [
            asyncio.create_task(self._attend(index, task)) for index, task in enumerate(tasks)
        ]
        try:
            while self._busy:
                await self._idle.wait()
                self._idle.clear()
        finally:
            if left := [worker for worker in workers if worker.cancel()]:
                await see_through(asyncio.gather(*left, return_exceptions=True))
        failures = [self._failed[index] for index in sorted(self._failed)]
        pauses = [pause for index in sorted(self._paused) for pause in self._paused[index]]
        for failure in failures:
            if isinstance(failure, Halt | StoreError):
                raise failure
        # A failure waits for a doubt: its error route might make the doubted call again.
        if failures and not (pauses := [pause for pause in pauses if pause.kind == "doubt"]):
            raise failures[0]
        if pauses:
            raise Paused(pauses)

    async def _attend(self, index: int, task: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await task()
            except Paused as paused:
                self._paused[index] = paused.pauses
            except Exception as error:
                self._failed[index] = error
            except asyncio.CancelledError as error:
                self._failed[index] = error  # if a node raised it, it must not pass for success
                raise
            finally:
                self._busy -= 1
                if not self._busy:
                    self._idle.set()
            if index not in self._paused:
                return
            await until_ready(self._journal, self._paused[index])
            del self._paused[index]
            self._busy += 1
