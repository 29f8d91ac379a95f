"""What a tool is, as the gate, a workflow and a model see it."""

from typing import Literal, TypeAlias

from msgspec import Struct

from edged.core.data import Values

Effect: TypeAlias = Literal["read", "idempotent", "unrepeatable"]


class ToolSpec(Struct, frozen=True, kw_only=True):
    """A tool's contract.

    `args` and `returns` map names to JSON Schemas. An argument with no `default` is required.
    """

    name: str
    effect: Effect
    description: str = ""
    args: Values = {}
    returns: Values | None = None
    """None when the tool does not say what it returns."""
    raw: bool = False
    """Sends whatever it is given, so no policy wildcard matches it."""
    interruptible: bool = False
    """A cancel cuts it short, because letting it finish is the less safe course."""
