"""Reading retained messages one at a time, at the pace of the link and across reconnections."""

import asyncio
from contextlib import suppress

import aiomqtt

from edged.core.errors import Refused
from edged.core.waiting import Broadcast
from edged.fleet import protocol
from edged.notify import broker

_PATIENCE = 60
"""Seconds for one message, on a connection that stays up."""


class Retained:
    def __init__(self) -> None:
        self._link: tuple[aiomqtt.Client, str] | None = None
        self._heard: dict[str, bytes | None] = {}
        self._changed = Broadcast()
        self._fetching = asyncio.Lock()

    def use(self, link: tuple[aiomqtt.Client, str] | None) -> None:
        """A connection, and the board's topic on it."""
        self._link = link
        self._changed.notify()

    def hear(self, name: str, payload: bytes) -> bool:
        """Whether this is a message that was asked for."""
        if is_wanted := name in self._heard and self._heard[name] is None:
            self._heard[name] = payload
            self._changed.notify()
        return is_wanted

    async def fetch(self, attachment: protocol.Attachment) -> str:
        parts = []
        async with self._fetching:
            for name, checksum in zip(attachment.topics, attachment.parts, strict=True):
                parts.append(await self.read(name) or b"")
                if protocol.checksum(parts[-1]) != checksum:
                    raise Refused(f"the broker does not have its {name}", code="incomplete")
        return b"".join(parts).decode(errors="replace")

    async def read(self, name: str, patience: float = _PATIENCE) -> bytes | None:
        """None if the broker has none. While there is no connection, it waits for one."""
        self._heard[name] = None
        try:
            while True:
                if not (link := self._link):
                    await self._changed.wait()
                    continue
                await self._ask(link, name, patience)
                if self._heard[name] is not None or self._link is link:
                    return self._heard[name]
        finally:
            del self._heard[name]

    async def _ask(self, link: tuple[aiomqtt.Client, str], name: str, patience: float) -> None:
        client, topics = link[0], [f"{link[1]}/{name}"]
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                with suppress(aiomqtt.MqttError):
                    await broker.subscribe(client, topics)
                while self._heard[name] is None and self._link is link:
                    await self._changed.wait()
        if self._link is link:
            with suppress(aiomqtt.MqttError):
                await broker.unsubscribe(client, topics)
