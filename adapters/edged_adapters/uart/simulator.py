"""A simulated serial device. Rules match each line, and `dtr 1`, `rts 0` and the like.

It says what a rule's `reply` says, and its `stream`. It is otherwise silent.
"""

import asyncio
import re
import time
from collections.abc import Callable
from functools import reduce
from operator import xor

from edged.devices import Script, Template, ToolError, Values
from edged_adapters.uart.settings import SimulatedUart

_PERIOD = 1
_NEEDS_CHECKSUM = re.compile(r"\$([^$*\r\n]*)\*(?=\r?$)", re.MULTILINE)


class SimulatedPort:
    def __init__(self, spec: SimulatedUart, script: Script, received: Callable[[bytes], None]):
        self._spec, self._script, self._received = spec, script, received
        self._opened = False
        self._lines = {"dtr": True, "rts": True}
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_open(self) -> bool:
        self._opened &= self._script.present
        return self._opened

    async def open(self) -> None:
        if not self._script.present:
            raise ToolError("absent", "the port does not exist; check the cable and the 'port' key")
        self.close()
        self._opened = True
        if self._spec.stream:
            self._stream(self._spec.stream)

    def close(self) -> None:
        self._opened = False
        if self._timer:
            self._timer.cancel()

    def write(self, data: bytes) -> int:
        binary, said = self._spec.binary, data if self._spec.echo else b""
        requests = [data.hex(" ")] if binary else re.split("[\r\n]", data.decode(errors="replace"))
        for request in filter(None, requests):
            if (reply := self._script.hear(request).reply) is not None:
                said += bytes.fromhex(reply) if binary else str(reply).encode()
        asyncio.get_running_loop().call_soon(self._received, said)
        return len(data)

    async def lines(self, **levels: bool) -> Values:
        """Wired as a null-modem cable would be."""
        for name, level in levels.items():
            self._script.hear(f"{name} {level:d}")
        self._lines |= levels
        dtr, rts = self._lines["dtr"], self._lines["rts"]
        return {"cts": rts, "dsr": dtr, "cd": dtr, "ri": False}

    def drain(self) -> None:
        pass

    def discard_output(self) -> None:
        pass

    def _stream(self, template: Template) -> None:
        if self.is_open:
            world = self._script.world
            utc = time.strftime("%H%M%S.00", time.gmtime(world.clock.wall()))
            text = str(template(world.state | {"utc": utc}) or "")
            self._timer = asyncio.get_running_loop().call_later(_PERIOD, self._stream, template)
            self._received(bytes.fromhex(text) if self._spec.binary else _with_checksums(text))


def _with_checksums(text: str) -> bytes:
    """Complete each NMEA sentence that stops at its `*`."""
    return _NEEDS_CHECKSUM.sub(
        lambda found: f"{found[0]}{reduce(xor, found[1].encode(), 0):02X}", text
    ).encode()
