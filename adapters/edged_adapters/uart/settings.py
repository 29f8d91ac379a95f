"""What the site file and profiles say about a serial port and its commands."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from edged.devices import Duration, Pattern, Spec, Text, Values


@dataclass(frozen=True)
class Request:
    """A step with its arguments filled in."""

    send: str
    expect: re.Pattern[str] | None
    reject: re.Pattern[str] | None = None
    pause: float = 0


class UartStep(Spec, frozen=True, kw_only=True):
    send: Text
    expect: Pattern | None = None
    reject: Pattern | None = None
    pause: Duration = Duration(0)
    """How long to wait after it, for a device that needs a rest."""

    def __post_init__(self) -> None:
        if self.reject and not self.expect:
            raise ValueError("'reject' needs an 'expect' beside it")
        if self.send.item.text.endswith((r"\n", r"\r")):
            raise ValueError("'send' would send a backslash and a letter; put it in double quotes")

    def patterns(self) -> list[re.Pattern[str]]:
        return [pattern.regex for pattern in (self.expect, self.reject) if pattern]

    def request(self, names: Values) -> Request:
        expect, reject = (one.regex if one else None for one in (self.expect, self.reject))
        return Request(self.send(names), expect, reject, self.pause)


class UartSettings(Spec, frozen=True, kw_only=True):
    port: Path
    baud: Annotated[int, Meta(ge=50, le=20_000_000)] = 115200
    data_bits: Annotated[int, Meta(ge=5, le=8)] = 8
    parity: Literal["none", "even", "odd"] = "none"
    stop_bits: Annotated[int, Meta(ge=1, le=2)] = 1
    rtscts: bool = False
    sync: UartStep | None = None
    """A harmless request with a reply unlike any other. Replies come in order, so once this one
    has arrived no earlier one is still on its way."""
    late: Duration | None = None
    """How long after a timeout a reply may still come. Twice the timeout if unset."""

    def __post_init__(self) -> None:
        if self.sync and not (self.sync.expect and self.sync.send.constant):
            raise ValueError("'sync' needs a fixed 'send' and an 'expect'")
