"""What a tool is, as the gate, a workflow and a model see it."""

from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from edged.core.data import Values, as_text

Effect: TypeAlias = Literal["read", "idempotent", "unrepeatable"]


class Claim(NamedTuple):
    """What a run locks in order to write: a whole device, or one resource of it."""

    wiring: str
    resource: str = ""


class ToolSpec(Struct, frozen=True, kw_only=True):
    """Describes a tool: its name, its effect, its arguments and its result.

    ```python
    from edged.devices import ToolSpec

    SET_SPEED = ToolSpec(
        name="set_speed",
        effect="idempotent",
        description="Set the fan's speed",
        args={"percent": {"type": "integer", "minimum": 0, "maximum": 100}},
        returns={},
    )
    ```
    """

    name: str
    """The name without the device's. Workflows call it as `DEVICE.NAME`."""
    effect: Effect
    """`read`, `idempotent` (a write that is safe to repeat) or `unrepeatable`."""
    description: str = ""
    """One line that says what it does. People and the model both read it."""
    args: Values = {}
    """A JSON Schema for each argument. An argument with no `default` is required."""
    returns: Values | None = None
    """A JSON Schema for each key of the result. With None, the result is not checked."""
    raw: bool = False
    """True if it can send anything at all. A wildcard in a policy rule then does not match it."""
    interruptible: bool = False
    """True if cancelling the run should stop the call at once, as for a pulse or a motion."""
    resource: str | None = None
    """The argument that says what it acts on, such as `unit`.

    Limits and doubts apply to each value of that argument separately.
    """
    reboots: bool = False
    """True if it reboots the board. It is then limited by default, and confirmed by the boot id."""
    remote: bool = False
    """True if it contacts any machine that its arguments name. `edged do` then leaves it out."""

    def resource_of(self, args: Values) -> str:
        """Return the resource that `args` name. Empty text means the whole device."""
        value = args.get(self.resource, "") if self.resource else ""
        return value if isinstance(value, str) else as_text(value)
