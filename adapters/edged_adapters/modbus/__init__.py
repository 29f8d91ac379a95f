"""One unit on a Modbus RTU line or behind a Modbus TCP address as a device."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pymodbus.pdu import ModbusPDU

from edged.devices import (
    HEX,
    Adapter,
    Context,
    Exchange,
    Json,
    Reply,
    Tool,
    ToolSpec,
    Values,
    at_step,
)
from edged_adapters.modbus import messages
from edged_adapters.modbus.line import Line
from edged_adapters.modbus.links import Socket
from edged_adapters.modbus.settings import (
    MAX_REGISTERS,
    TABLES,
    ModbusSettings,
    ModbusStep,
    SimulatedModbus,
)
from edged_adapters.modbus.simulator import SimulatedLink
from edged_adapters.uart.port import Port

# It logs every stray frame, and each failure is reported here anyway.
logging.getLogger("pymodbus").setLevel(logging.CRITICAL)

_ADDRESS = {"type": "integer", "minimum": 0, "maximum": 0xFFFF}
_READ = ToolSpec(
    name="read",
    effect="read",
    description="Read registers or bits by address",
    args={
        "table": {"enum": list(TABLES), "default": "holding"},
        "address": _ADDRESS,
        "count": {"type": "integer", "minimum": 1, "maximum": MAX_REGISTERS, "default": 1},
    },
    returns={"values": {"type": "array", "items": {"type": "integer"}}},
)
_WRITE = ToolSpec(
    name="write",
    effect="unrepeatable",
    raw=True,
    description="Write any registers, as two bytes each, or any coils, as one",
    args={
        "table": {"enum": ["holding", "coil"], "default": "holding"},
        "address": _ADDRESS,
        "data": HEX | {"minLength": 2},
    },
    returns={},
)


class Modbus(Adapter):
    Settings = ModbusSettings
    Step = ModbusStep

    def __init__(self, settings: ModbusSettings, context: Context):
        super().__init__(settings, context)
        self._settings = settings
        self._where = where = str(settings.port or f"{settings.host}:{settings.tcp_port}")
        baud = settings.baud if settings.port else None
        if spec := SimulatedModbus.of(settings.simulated):
            self._line = Line(
                where, partial(SimulatedLink, settings, spec, context.script(spec)), baud
            )
            self.simulated = True
            return
        connect = (
            partial(Port, settings)
            if baud
            else partial(Socket, str(settings.host), settings.tcp_port)
        )
        framing = (baud, settings.data_bits, settings.parity, settings.stop_bits, settings.rs485)
        self._line = context.shared(f"modbus {where} {framing}", lambda: Line(where, connect, baud))

    @property
    def wiring(self) -> str:
        return f"modbus:{self._where}:{self._settings.unit}"

    def paths(self) -> Sequence[Path]:
        return list(filter(None, [self._settings.port]))

    def tools(self) -> Sequence[Tool]:
        return [Tool(_READ, self._read, timeout=2), Tool(_WRITE, self._write, timeout=2)]

    async def open(self) -> None:
        await self._line.open(self)

    async def close(self) -> None:
        self._line.close(self)

    async def settle(self, timeout: float, *, writes: bool) -> None:
        await self._line.settle()

    def expect_late_reply(self, steps: Sequence[ModbusStep], timeout: float, age: float) -> None:
        self._line.owe((len(steps) + 1) * timeout - age)

    async def exchange(self, exchange: Exchange) -> Reply:
        reply, requests = Reply(), [self._request(step, exchange.names) for step in exchange.steps]
        for index, (step, request) in enumerate(zip(exchange.steps, requests, strict=True)):
            with at_step(index, writes=exchange.writes):
                data = messages.data_of(await self._ask(request, exchange.timeout))
                if step.read:
                    reply.captured |= step.read.decode(data, self._settings.order)
                    reply.text = f"{reply.text} {data.hex(' ')}".lstrip()
            await asyncio.sleep(step.pause)
        return reply

    def _request(self, step: ModbusStep, names: Values) -> ModbusPDU:
        if step.write:
            data = step.write(names, self._settings.order)
            return messages.write(step.table, step.address, data, multiple=step.multiple)
        assert step.read is not None
        return messages.read(step.table, step.address, step.read.size)

    async def _ask(self, request: ModbusPDU, timeout: float) -> ModbusPDU:
        return await self._line.ask(self._settings.unit, request, timeout)

    async def _read(self, args: Values, timeout: float) -> Json:
        request = messages.READS[args["table"]](address=args["address"], count=args["count"])
        response = await self._ask(request, timeout)
        return {"values": [*map(int, response.bits), *response.registers][: args["count"]]}

    async def _write(self, args: Values, timeout: float) -> Json:
        data = bytes.fromhex(args["data"])
        await self._ask(
            messages.write(args["table"], args["address"], data, multiple=False), timeout
        )
        return {}
