"""One request at a time on a serial line or a connection, which several devices may share.

pymodbus frames and decodes. Its clients are not used: they resend writes, report a bad CRC as a
timeout, and take a line's echo of a write for its success.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from pymodbus.exceptions import ModbusException
from pymodbus.framer import FramerRTU, FramerSocket
from pymodbus.pdu import DecodePDU, ModbusPDU

from edged.devices import ToolError, shorten, spell
from edged_adapters.modbus import messages
from edged_adapters.modbus.links import Link

_MAX_HEARD = 2048
_ANSWERED_IN_KIND = {5: "coil", 6: "holding"}
"""The functions whose answer is the request itself, and what to read to tell that from an echo."""


class Line:
    def __init__(
        self, name: str, connect: Callable[[Callable[[bytes], None]], Link], baud: int | None
    ):
        """`baud` is None for TCP."""
        self._name, self._link, self._serial = name, connect(self._receive), baud is not None
        self._framer = (FramerRTU if baud else FramerSocket)(DecodePDU(is_server=False))
        self._gap = max(0.002, 3.5 * 11 / baud) if baud else 0
        self._turn = asyncio.Lock()
        self._users: set[object] = set()
        self._heard = b""
        self._arrived = asyncio.Event()
        self._transaction = 0
        self._quiet_at = 0.0
        self._echoes: bool | None = None

    async def open(self, user: object) -> None:
        self._users.add(user)
        async with self._turn:
            await self._open()

    def close(self, user: object) -> None:
        self._users.discard(user)
        if not self._users:
            self._link.close()

    def owe(self, seconds: float) -> None:
        """An RTU reply carries no number, so one that is late must be waited out."""
        if self._serial:
            self._quiet_at = max(self._quiet_at, asyncio.get_running_loop().time() + seconds)

    async def settle(self) -> None:
        await asyncio.sleep(self._quiet_at - asyncio.get_running_loop().time())

    async def ask(self, unit: int, request: ModbusPDU, timeout: float) -> ModbusPDU:
        async with self._turn:
            try:
                await self._open()
                table = _ANSWERED_IN_KIND.get(request.function_code)
                if self._serial and self._echoes is None and table:
                    probe = messages.READS[table](address=request.address, count=1)
                    await self._ask(unit, probe, timeout)
            except ToolError as error:
                raise ToolError(error.code, error.message, sent=False) from None
            response = await self._ask(unit, request, timeout)
        messages.check(request, response)
        return response

    async def _open(self) -> None:
        if not self._link.is_open:
            self._echoes = None
            await self._link.open()

    async def _ask(self, unit: int, request: ModbusPDU, timeout: float) -> ModbusPDU:
        await self.settle()
        self._transaction = self._framer.next_transaction_id(self._transaction)
        request.dev_id, request.transaction_id = unit, self._transaction
        frame, response = self._framer.buildFrame(request), None
        self._heard = b""
        sent = self._link.is_open and self._link.write(frame) > 0
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    while not (response := self._response(request, frame)) and self._link.is_open:
                        self._arrived.clear()
                        await self._arrived.wait()
            if response:
                return response
            raise self._failure(unit, frame, timeout, sent=sent)
        finally:
            self.owe(self._gap if response else timeout)
            if not response:
                self._link.discard_output()

    def _response(self, request: ModbusPDU, frame: bytes) -> ModbusPDU | None:
        heard, echoed = self._heard, self._serial and frame in self._heard
        in_kind = request.function_code in _ANSWERED_IN_KIND
        if self._echoes if in_kind else echoed:
            heard = heard.partition(frame)[2]
        with suppress(ModbusException):
            _, response = self._framer.handleFrame(heard, request.dev_id, request.transaction_id)
            if response and not in_kind:
                self._echoes = echoed
            return response
        return None

    def _failure(self, unit: int, frame: bytes, timeout: float, *, sent: bool) -> ToolError:
        if not self._link.is_open:
            return ToolError("absent", f"{self._name} has gone", sent=sent)
        if heard := self._heard.replace(frame, b"", 1):
            cause = "its CRC is wrong, or it is cut short" if self._serial else "it is not Modbus"
            return ToolError(
                "bad_reply", f"unit {unit} answered '{shorten(heard.hex(' '))}': {cause}"
            )
        return ToolError("timeout", f"no reply from unit {unit} after {spell(timeout)}", sent=sent)

    def _receive(self, data: bytes) -> None:
        self._heard = (self._heard + data)[:_MAX_HEARD]
        self._arrived.set()
