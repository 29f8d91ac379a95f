"""Fitting an operation that streams into one reply. The desk asks again for the rest."""

import asyncio
from collections.abc import Awaitable, Callable

import msgspec

from edged.control.operations import EventSink
from edged.fleet.protocol import FOLLOW_FOR, MAX_MESSAGE, Reply
from edged.views.events import AnyEvent

_GATHER_FOR = 0.3
"""Seconds from the first event. Each reply costs a signature and a round trip."""


async def gather(call: Callable[[EventSink], Awaitable[object]], to: str) -> Reply:
    events: list[msgspec.Raw] = []
    size, loop = 0, asyncio.get_running_loop()

    async def collect(event: AnyEvent) -> None:
        nonlocal size
        size += len(encoded := msgspec.json.encode(event))
        if events and size > MAX_MESSAGE // 4:
            raise TimeoutError
        if not events:
            limit.reschedule(loop.time() + _GATHER_FOR)
        events.append(msgspec.Raw(encoded))

    try:
        async with asyncio.timeout(FOLLOW_FOR) as limit:
            return Reply(to=to, result=await call(collect), events=events)
    except TimeoutError:
        return Reply(to=to, events=events, unfinished=True)
