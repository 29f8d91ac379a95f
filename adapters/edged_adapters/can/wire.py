"""What the kernel's CAN interfaces and simulated ones have in common."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple, Protocol, Self

from msgspec import Struct

from edged.devices import ToolError, spell

MAX_STANDARD_ID, MAX_EXTENDED_ID = 0x7FF, 0x1FFFFFFF

State = Literal["error-active", "error-warning", "error-passive", "bus-off", "stopped", "sleeping"]


class Frame(NamedTuple):
    id: int
    data: bytes
    extended: bool = False

    def __str__(self) -> str:
        """As cansend writes it."""
        return f"{self.id:0{8 if self.extended else 3}x}#{self.data.hex()}"

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, data = text.strip().partition("#")
        return cls(int(name, 16), bytes.fromhex(data), len(name) > 3)


class Filter(NamedTuple):
    id: int
    extended: bool = False
    mask: int = MAX_EXTENDED_ID

    def passes(self, frame: Frame) -> bool:
        return frame.extended == self.extended and not (frame.id ^ self.id) & self.mask


EVERYTHING = (Filter(0, False, 0), Filter(0, True, 0))


class Link(Struct, frozen=True):
    up: bool
    state: State
    tx_errors: int = 0
    rx_errors: int = 0
    restart_ms: int = 0
    bitrate: int = 0


class Tap(ABC):
    """A call's own hold on the bus. Nothing from before the call can be taken for a reply."""

    @abstractmethod
    async def send(self, frame: Frame, timeout: float) -> None:
        """Returns once the frame has been acknowledged on the bus."""

    @abstractmethod
    async def receive(self) -> Frame: ...

    async def hear(self, timeout: float, start: bytes = b"") -> Frame | None:
        try:
            async with asyncio.timeout(timeout):
                while not (frame := await self.receive()).data.startswith(start):
                    pass
        except TimeoutError:
            return None
        return frame

    async def expect(self, what: str, timeout: float, start: bytes = b"") -> Frame:
        if frame := await self.hear(timeout, start):
            return frame
        raise ToolError("timeout", f"no {what} after {spell(timeout)}")


class Wire(Protocol):
    def check(self) -> None:
        """Raises `ToolError` if there is no such interface."""

    def tap(self, filters: Sequence[Filter]) -> AbstractContextManager[Tap]: ...

    async def link(self, timeout: float) -> Link: ...

    async def restart(self, timeout: float) -> None:
        """Raises `OSError` as the kernel does."""

    def close(self) -> None: ...


def queue_full(interface: str) -> ToolError:
    message = f"the queue of {interface} stays full (ENOBUFS); does any node acknowledge?"
    return ToolError("timeout", message, sent=False)


def link_down(interface: str) -> ToolError:
    return ToolError("absent", f"{interface} is down", sent=False)


def unacknowledged(frame: Frame, timeout: float) -> ToolError:
    message = (
        f"no node acknowledged {frame} in {spell(timeout)}; it is still queued, and may yet go"
    )
    return ToolError("timeout", message)
