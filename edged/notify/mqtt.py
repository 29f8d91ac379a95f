"""A board on a broker: its notifications, its retained state, and whether it is online."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Protocol

import aiomqtt
import msgspec

from edged.core.data import Values, digest
from edged.core.errors import Refused
from edged.notify import broker
from edged.site.recipients import Recipient
from edged.site.site import Site
from edged.store import Store
from edged.views.fleet import BoardState, Faults
from edged.views.status import Status

_CHECK_EVERY = 30
_DEBOUNCE = 0.5
_GOODBYE_TIMEOUT = 2


class Remote(Protocol):
    """The transport for operators' commands. It shares the connection, and signs what goes out."""

    queue_type: type[asyncio.Queue[aiomqtt.Message]]

    async def subscribe(self, client: aiomqtt.Client, topic: str) -> None: ...

    async def serve(self, client: aiomqtt.Client, topic: str) -> None: ...

    async def with_keys(self, state: BoardState) -> BoardState: ...

    async def encode(self, message: BoardState | Values) -> bytes: ...


@asynccontextmanager
async def connect(
    name: str,
    to: Recipient,
    site: Site,
    store: Store,
    read_status: Callable[[], Status],
    remote: Remote | None,
) -> AsyncIterator[Callable[[Values], Awaitable[None]]]:
    topic = f"{to.prefix}/{site.name}"
    will = aiomqtt.Will(f"{topic}/online", "false", qos=1, retain=True)
    # Under the same id, the broker ends a half-open session first, and so its will is not the last
    # word. Every broker takes 23 letters and digits.
    identifier = f"edged{digest([topic, name])[:18]}"

    async def read_state() -> BoardState:
        faults = [Faults(*one) for one in store.incidents.counts()]
        state = BoardState.of(read_status(), site.name, faults)
        return await remote.with_keys(state) if remote else state

    async def send(message: BoardState | Values) -> None:
        payload = await remote.encode(message) if remote else msgspec.json.encode(message)
        is_state = isinstance(message, BoardState)
        kind = "state" if is_state else "events"
        await broker.publish(client, f"{topic}/{kind}", payload, retain=is_state)

    queue_type = remote.queue_type if remote else None
    try:
        async with broker.client(to, site.secrets, will, identifier, queue_type) as client:
            if remote:  # first, so that a board that is said to be online can be reached
                await remote.subscribe(client, topic)
            async with _online(client, will), asyncio.TaskGroup() as group:
                group.create_task(_publish_state(read_state, send, store.outbox.changed))
                group.create_task(remote.serve(client, topic) if remote else _until_lost(client))
                yield send
    except* aiomqtt.MqttError as errors:
        raise Refused(str(errors.exceptions[0])) from errors


@asynccontextmanager
async def _online(client: aiomqtt.Client, will: aiomqtt.Will) -> AsyncIterator[None]:
    try:
        await broker.publish(client, will.topic, "true", retain=True)
        yield
    finally:  # a broker sends the will only for a connection that was lost
        with suppress(aiomqtt.MqttError):
            await client.publish(
                will.topic, will.payload, qos=1, retain=True, timeout=_GOODBYE_TIMEOUT
            )


async def _until_lost(client: aiomqtt.Client) -> None:
    async for _ in client.messages:
        pass


async def _publish_state(
    read_state: Callable[[], Awaitable[BoardState]],
    send: Callable[[BoardState], Awaitable[None]],
    changed: Callable[[], Awaitable[None]],
) -> None:
    """Only when it changes, since the link may be paid for by the byte."""
    published = None
    while True:
        if (state := await read_state()) != published:
            await send(published := state)
            continue
        with suppress(TimeoutError):
            async with asyncio.timeout(_CHECK_EVERY):
                await changed()
        await asyncio.sleep(_DEBOUNCE)
