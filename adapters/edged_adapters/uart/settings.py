"""What the site file and profiles say about a serial port and its commands."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from edged.devices import (
    Duration,
    Layout,
    Pattern,
    Payload,
    Simulated,
    Spec,
    Step,
    Template,
    Text,
    Values,
)


@dataclass(frozen=True)
class Request:
    """A step with its arguments filled in."""

    data: bytes
    expect: Pattern | None = None
    reject: Pattern | None = None
    pause: float = 0
    binary: bool = False
    header: bytes = b""
    size: int = 0
    """The length of a binary reply, with its header."""
    at: str | None = None
    """An AT command, without its `AT`."""
    layout: Layout | None = None
    dtr: bool | None = None
    rts: bool | None = None
    listen: bool = False

    @property
    def patterns(self) -> list[Pattern]:
        return [pattern for pattern in (self.reject, self.expect) if pattern]

    @property
    def has_reply(self) -> bool:
        return bool(self.expect or self.size) or self.at is not None


class UartStep(Step, frozen=True, kw_only=True):
    send: Text | None = None
    at: Text | None = None
    """An AT command such as `+CSQ`, whose reply is understood under any V.250 setting."""
    expect: Pattern | None = None
    reject: Pattern | None = None
    write: Payload | None = None
    header: Payload | None = None
    """The bytes that a binary reply starts with. `read` is what follows them."""
    read: Layout | None = None
    listen: bool = False
    """Send nothing, and collect all that the device sends during the step's timeout."""
    dtr: bool | None = None
    rts: bool | None = None
    pause: Duration = Duration(0)
    """How long to wait after it, for a device that needs a rest."""

    def __post_init__(self) -> None:
        if self.at and (self.binary or self.send or self.reject):
            raise ValueError(
                "'at' cannot be used with 'send', 'reject', 'write', 'header' or 'read'"
            )
        if self.binary and (self.send or self.expect):
            raise ValueError("a step is text (send, expect) or binary (write, header, read)")
        speaks = self.binary or self.send or self.expect or self.at
        acts = speaks or (self.dtr, self.rts) != (None, None)
        if self.listen and acts:
            raise ValueError("'listen' needs a step of its own")
        if not (acts or self.listen):
            raise ValueError(
                "a step needs 'send', 'expect', 'at', 'write', 'read', 'listen', 'dtr' or 'rts'"
            )
        if self.at and self.at.item.text.upper().startswith("AT"):
            raise ValueError("'at' is what follows the AT; write +CSQ, and not AT+CSQ")
        if self.reject and not self.expect:
            raise ValueError("'reject' needs an 'expect' beside it")
        if self.send and self.send.item.text.endswith((r"\n", r"\r")):
            raise ValueError("'send' would send a backslash and a letter; put it in double quotes")
        if self.header and not all(one.constant for one in self.header.templates()):
            raise ValueError("'header' must be fixed bytes")

    @property
    def binary(self) -> bool:
        return bool(self.write or self.header or self.read)

    @property
    def gives(self) -> Sequence[str]:
        return ("heard", "unsolicited") if self.listen else ()

    def request(self, names: Values | None) -> Request:
        """The request for this step.

        With no `names`, it sends nothing and only awaits the reply.
        """
        data, at = b"", "" if self.at else None
        if names is not None and self.at:
            at = self.at(names)
            data = f"AT{at}\r".encode()
        elif names is not None:
            data = (
                self.write(names) if self.write else self.send(names).encode() if self.send else b""
            )
        header = self.header({}) if self.header else b""
        return Request(
            data,
            self.expect,
            self.reject,
            pause=self.pause,
            binary=self.binary,
            header=header,
            size=len(header) + (self.read.size if self.read else 0),
            at=at,
            layout=self.read,
            dtr=self.dtr,
            rts=self.rts,
            listen=self.listen,
        )


class SimulatedUart(Simulated, frozen=True, kw_only=True):
    binary: bool = False
    """Rules then match and reply in hex."""
    echo: bool = False
    stream: Template | None = None
    """What it sends by itself, once a second. `utc` is the time of day, as NMEA writes it."""

    def __post_init__(self) -> None:
        self.check_failures("timeout")


class PortSettings(Spec, frozen=True, kw_only=True):
    """A serial port's keys, which a Modbus device takes too."""

    port: Path | None = None
    baud: Annotated[int, Meta(ge=50, le=20_000_000)] = 115200
    data_bits: Annotated[int, Meta(ge=5, le=8)] = 8
    parity: Literal["none", "even", "odd"] = "none"
    stop_bits: Annotated[int, Meta(ge=1, le=2)] = 1
    rtscts: bool = False
    rs485: bool = False
    """Have the kernel's driver raise RTS while it sends."""
    dtr: bool = True
    rts: bool = True


class UartSettings(PortSettings, frozen=True, kw_only=True):
    echo: bool = False
    """All that is sent comes back first, and is no part of the reply."""
    unsolicited: Pattern | None = None
    """Lines that the device says unasked, which are no part of any reply."""
    sync: UartStep | None = None
    """A harmless request with a reply unlike any other. Replies come in order, so once this one
    has arrived no earlier one is still on its way."""
    late: Duration | None = None
    """How long after a timeout a reply may still come. Twice the timeout if unset."""
    simulated: SimulatedUart | bool = False

    def __post_init__(self) -> None:
        if not self.port:
            raise ValueError("'port' is missing")
        if sync := self.sync:
            text = sync.at or (sync.send if sync.expect else None)
            if not (text and text.constant):
                raise ValueError("'sync' needs a fixed 'send' and an 'expect', or a fixed 'at'")
