"""One line of `edged doctor`."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    subject: str
    text: str
    fix: str = ""
