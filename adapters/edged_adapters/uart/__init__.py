"""A serial port as a device: commands are text sent, and patterns expected back."""

import re
from collections.abc import Sequence
from pathlib import Path

from edged.devices import Adapter, Context, Exchange, Json, Reply, Tool, ToolSpec, Values
from edged_adapters.uart.channel import Channel
from edged_adapters.uart.settings import Request, UartSettings, UartStep


class Uart(Adapter):
    Settings = UartSettings
    Step = UartStep
    profiles = Path(__file__).parent / "profiles"

    def __init__(self, settings: UartSettings, context: Context):
        super().__init__(settings, context)
        self._port = settings.port
        self._channel = Channel(settings, context.redact)

    @property
    def wiring(self) -> str:
        return f"uart:{self._port}"

    def tools(self) -> Sequence[Tool]:
        send = ToolSpec(
            name="send",
            effect="unrepeatable",
            raw=True,
            description="Send any text, and read until a pattern",
            args={
                "text": {"type": "string", "maxLength": 4096},
                "expect": {"type": "string", "maxLength": 200, "default": r"\S.*\n"},
            },
            returns={"reply": {"type": "string"}},
        )
        return [Tool(send, self._send, timeout=2, check=_expected)]

    async def open(self) -> None:
        await self._channel.open()

    async def close(self) -> None:
        self._channel.close()

    async def exchange(self, exchange: Exchange) -> Reply:
        requests = [step.request(exchange.names) for step in exchange.steps]
        return await self._channel.converse(requests, exchange.timeout, writes=exchange.writes)

    def expect_late_reply(self, steps: Sequence[UartStep], timeout: float, age: float) -> None:
        patterns = [pattern for step in steps for pattern in step.patterns()]
        self._channel.owe(patterns, timeout, due_in=len(steps) * timeout - age)

    async def settle(self, timeout: float, *, writes: bool) -> None:
        await self._channel.resynchronise(timeout, writes=writes)

    async def _send(self, args: Values, timeout: float) -> Json:
        request = Request(args["text"], _expected(args))
        return {"reply": (await self._channel.converse([request], timeout, writes=True)).text}


def _expected(args: Values) -> re.Pattern[str]:
    try:
        return re.compile(args["expect"], re.MULTILINE)
    except re.error as error:
        raise ValueError(f"'expect' is not a valid pattern: {error}") from None
