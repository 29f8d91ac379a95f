"""What carries Modbus frames: a serial port, which the uart adapter supplies, or this socket."""

import asyncio
import os
import struct
from collections.abc import Callable
from socket import SO_LINGER, SOL_SOCKET
from typing import Protocol, cast

from edged.devices import ToolError

_CONNECT_TIMEOUT = 5


class Link(Protocol):
    """It hands what arrives to a callback, and `b""` when it breaks."""

    @property
    def is_open(self) -> bool: ...

    async def open(self) -> None: ...

    def write(self, data: bytes) -> int: ...

    def discard_output(self) -> None: ...

    def close(self) -> None: ...


class _Receiver(asyncio.Protocol):
    def __init__(self, received: Callable[[bytes], None]):
        self._received = received

    def data_received(self, data: bytes) -> None:
        self._received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._received(b"")


class Socket:
    def __init__(self, host: str, port: int, received: Callable[[bytes], None]):
        self._host, self._port, self._received = host, port, received
        self._transport: asyncio.Transport | None = None

    @property
    def is_open(self) -> bool:
        return bool(self._transport and not self._transport.is_closing())

    async def open(self) -> None:
        try:
            async with asyncio.timeout(_CONNECT_TIMEOUT):
                self._transport, _ = await asyncio.get_running_loop().create_connection(
                    lambda: _Receiver(self._received), self._host, self._port
                )
        except OSError as error:
            cause = (
                os.strerror(error.errno)
                if error.errno and error.errno > 0
                else str(error) or "no answer"
            )
            raise ToolError("absent", f"cannot reach {self._host}:{self._port}: {cause}") from None

    def write(self, data: bytes) -> int:
        cast(asyncio.Transport, self._transport).write(data)
        return len(data)

    def discard_output(self) -> None:
        """Reset the connection, or the kernel would go on resending the request for minutes."""
        if self._transport and self.is_open:
            at_once = struct.pack("ii", 1, 0)
            self._transport.get_extra_info("socket").setsockopt(SOL_SOCKET, SO_LINGER, at_once)
        self.close()

    def close(self) -> None:
        if self._transport:
            self._transport.abort()
