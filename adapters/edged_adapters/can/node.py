"""A CANopen node (CiA 301): its heartbeat, NMT commands and object dictionary."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Literal

from edged.devices import HEX, BusThread, Json, Tool, ToolError, ToolSpec, Values, seconds
from edged_adapters.can.wire import Filter, Frame, Wire

NMT, SDO_RESPONSE, SDO_REQUEST, HEARTBEAT = 0x000, 0x580, 0x600, 0x700
STATES = {0: "boot-up", 4: "stopped", 5: "operational", 127: "pre-operational"}
COMMANDS: dict[str, tuple[int, Literal["idempotent", "unrepeatable"], str]] = {
    "start": (0x01, "idempotent", "Make the node operational"),
    "stop": (0x02, "idempotent", "Stop the node"),
    "preoperational": (0x80, "idempotent", "Make the node pre-operational"),
    "reset_node": (0x81, "unrepeatable", "Restart the node"),
    "reset_communication": (0x82, "unrepeatable", "Restart the node's communication"),
}
MAX_LISTEN = 60

WITHIN = {"within": {"type": "string", "default": "2s"}}
_OBJECT = {
    "index": {"type": "integer", "minimum": 0, "maximum": 0xFFFF},
    "subindex": {"type": "integer", "minimum": 0, "maximum": 0xFF, "default": 0},
}
_HEARTBEAT = ToolSpec(
    name="heartbeat",
    effect="read",
    description="The state in the node's next heartbeat, or `silent`",
    args=WITHIN,
    returns={"state": {"enum": [*STATES.values(), "unknown", "silent"]}},
)
_SDO_READ = ToolSpec(
    name="sdo_read",
    effect="read",
    description="Read an object, as bytes and as an unsigned number",
    args=_OBJECT,
    returns={"data": HEX, "value": {"type": ["integer", "null"]}},
)
_SDO_WRITE = ToolSpec(
    name="sdo_write",
    effect="unrepeatable",
    raw=True,
    description="Write any object, least significant byte first",
    args=_OBJECT | {"data": HEX | {"minLength": 2}},
    returns={},
)


def within(args: Values) -> float:
    if not 0 < (length := seconds(args["within"])) <= MAX_LISTEN:
        raise ValueError(f"'within' is more than 0s and at most {MAX_LISTEN}s")
    return length


class Node:
    def __init__(self, number: int, wire: Wire):
        self._number, self._wire = number, wire
        self._quiet_at = 0.0
        self.thread = BusThread(f"SDO for node {number}")

    def tools(self) -> Sequence[Tool]:
        commands = [
            Tool(
                ToolSpec(name=name, effect=effect, description=does, returns={}),
                partial(self._nmt, code),
                1,
            )
            for name, (code, effect, does) in COMMANDS.items()
        ]
        return [
            Tool(_HEARTBEAT, self._heartbeat, check=within),
            *commands,
            Tool(_SDO_READ, self._read, timeout=1),
            Tool(_SDO_WRITE, self._write, timeout=1),
        ]

    async def sdo(self, index: int, subindex: int, data: bytes | None, timeout: float) -> bytes:
        from edged_adapters.can.sdo import transfer

        await self.settle()
        try:
            with self._wire.tap([Filter(SDO_RESPONSE + self._number)]) as tap:
                return await transfer(
                    self.thread, tap, self._number, index, subindex, data, timeout
                )
        except ToolError as error:
            self.owe(2 * timeout * (error.code == "timeout"))
            raise

    def owe(self, seconds: float) -> None:
        """A late reply would pass for the next transfer's, so it is waited out."""
        self._quiet_at = asyncio.get_running_loop().time() + seconds

    async def settle(self) -> None:
        await asyncio.sleep(self._quiet_at - asyncio.get_running_loop().time())

    async def _heartbeat(self, args: Values, _timeout: float) -> Json:
        with self._wire.tap([Filter(HEARTBEAT + self._number)]) as tap:
            frame = await tap.hear(within(args))
        if not frame or not frame.data:
            return {"state": "silent"}
        return {"state": STATES.get(frame.data[0] & 0x7F, "unknown")}

    async def _nmt(self, code: int, _args: Values, timeout: float) -> Json:
        """Always to this node alone. No tool broadcasts."""
        with self._wire.tap([]) as tap:
            await tap.send(Frame(NMT, bytes([code, self._number])), timeout)
        return {}

    async def _read(self, args: Values, timeout: float) -> Json:
        data = await self.sdo(args["index"], args["subindex"], None, timeout)
        return {
            "data": data.hex(" "),
            "value": int.from_bytes(data, "little") if len(data) <= 4 else None,
        }

    async def _write(self, args: Values, timeout: float) -> Json:
        await self.sdo(args["index"], args["subindex"], bytes.fromhex(args["data"]), timeout)
        return {}
