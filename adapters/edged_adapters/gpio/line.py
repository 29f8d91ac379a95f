"""A line's settings, and what the kernel's lines and simulated ones have in common."""

from pathlib import Path
from typing import Annotated, Literal, Protocol

from msgspec import Meta

from edged.devices import Spec


class GpioSettings(Spec, frozen=True, kw_only=True):
    chip: str
    """Its label, since chip numbers change between kernels. A path under /dev works too."""
    line: Annotated[int, Meta(ge=0)]
    direction: Literal["input", "output"] = "input"
    safe: Literal["active", "inactive"] | None = None
    active_low: bool = False
    bias: Literal["as-is", "disabled", "pull-up", "pull-down"] = "as-is"
    simulated: Path | bool = False

    def __post_init__(self) -> None:
        if self.direction == "output" and not self.safe:
            raise ValueError(
                "an output needs 'safe: active' or 'safe: inactive': its resting level"
            )
        if self.direction == "input" and self.safe:
            raise ValueError("only an output has a 'safe' level; add 'direction: output'")


class Line(Protocol):
    """A line that has been requested. Levels are logical: `active_low` is already applied."""

    def get(self) -> bool: ...

    def set(self, active: bool) -> None: ...

    def release(self) -> None: ...
