"""SDO transfers by canopen's client, which blocks, over a tap, which does not."""

import asyncio
import logging
from collections.abc import Callable

from canopen import ObjectDictionary
from canopen.sdo import SdoAbortedError, SdoClient, SdoCommunicationError

from edged.devices import BusThread, ToolError
from edged_adapters.can.node import SDO_REQUEST, SDO_RESPONSE
from edged_adapters.can.wire import Frame, Tap

logging.getLogger("canopen").setLevel(logging.CRITICAL)

_MAX_SEGMENTS = 600


class _Client(SdoClient):  # type: ignore[misc]
    """canopen's own would resend after a full queue, and send an abort after a timeout."""

    def __init__(self, thread: BusThread, node: int, tap: Tap, timeout: float):
        super().__init__(SDO_REQUEST + node, SDO_RESPONSE + node, ObjectDictionary())
        self._node, self._tap, self._timeout = node, tap, timeout
        self._thread, self._requests = thread, 0
        self.failure: Exception | None = None

    def request_response(self, sdo_request: bytes) -> bytes:
        """After a failure nothing more goes out, or closing would commit half a value."""
        self._requests += 1
        if self._requests > _MAX_SEGMENTS:
            raise ToolError("bad_reply", f"the transfer passed {7 * _MAX_SEGMENTS} bytes")
        if self.failure:
            raise self.failure
        try:
            self.responses.put(self._thread.wait_for(lambda: self._exchange(bytes(sdo_request))))
            return bytes(self.read_response())
        except Exception as error:
            self.failure = error
            raise

    def send_request(self, request: bytes) -> None:
        self._thread.wait_for(
            lambda: self._tap.send(Frame(self.rx_cobid, bytes(request)), self._timeout)
        )

    async def _exchange(self, request: bytes) -> bytes:
        await self._tap.send(Frame(self.rx_cobid, request), self._timeout)
        what = f"SDO reply from node {self._node}"
        try:
            async with asyncio.timeout(self._timeout):
                while True:  # a reply about another object is a late one, or another master's
                    reply = (await self._tap.receive()).data
                    if self._requests > 1 or reply[1:4] == request[1:4]:
                        return reply
        except TimeoutError:
            raise ToolError("timeout", f"no {what} after {self._timeout:g}s") from None


async def transfer(
    thread: BusThread,
    tap: Tap,
    node: int,
    index: int,
    subindex: int,
    data: bytes | None,
    timeout: float,
) -> bytes:
    """Write `data`, or with None, read."""
    client = _Client(thread, node, tap, timeout)

    def read() -> bytes:
        return bytes(client.upload(index, subindex))

    def write() -> bytes:
        # Unbuffered, since a buffer that failed to flush is flushed again as it closes.
        with client.open(index, subindex, "wb", buffering=0, size=len(rest := data or b"")) as file:
            while rest:
                rest = rest[file.write(rest) :]
        return b""

    work: Callable[[], bytes] = read if data is None else write
    running = asyncio.ensure_future(thread.run(work, timeout * _MAX_SEGMENTS))
    try:
        return await asyncio.shield(running)
    except SdoAbortedError as error:
        raise ToolError("rejected", f"SDO {index:#06x}:{subindex} was aborted: {error}") from None
    except SdoCommunicationError as error:
        raise ToolError("bad_reply", f"SDO {index:#06x}:{subindex}: {error}") from None
    finally:
        client.failure = ToolError("timeout", "it was called off")
        # The tap must outlive the thread's use of it.
        await asyncio.gather(running, return_exceptions=True)
