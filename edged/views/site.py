"""A site's tools, confirmed cases and audit trail, and the results of changing them."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from edged.core.data import Values
from edged.core.tools import Effect


class Tool(Struct, frozen=True, kw_only=True):
    name: str
    description: str
    effect: Effect
    raw: bool
    resource: str | None = None
    args: Values
    returns: Values | None
    policy: Literal["allow", "ask", "deny", "by arguments"]
    limit: str | None
    disabled: str | None


class Confirmation(Struct, frozen=True):
    """What a decision's evidence was said to mean. None is no choice."""

    topic: str
    choice: str | None


class ConfirmedCase(Struct, frozen=True, kw_only=True):
    id: str
    topic: str
    text: str
    choice: str | None
    by: str
    order: int


class AuditRecord(Struct, frozen=True, kw_only=True):
    """It has exactly the keys that were stored, so that a reader can check its hash."""

    args: Values | UnsetType = UNSET
    authority: str | UnsetType = UNSET
    by: str | UnsetType = UNSET
    changed_to: Values | UnsetType = UNSET
    """The arguments that an approver gave in place of `args`."""
    event: str
    happened: bool | UnsetType = UNSET
    incident: str | UnsetType = UNSET
    model_chosen: bool | UnsetType = UNSET
    no: int
    note: str | UnsetType = UNSET
    previous: str | UnsetType = UNSET
    run: str | UnsetType = UNSET
    time: int | float
    tool: str | UnsetType = UNSET
    uptime: int | float | UnsetType = UNSET
    wiring: str | UnsetType = UNSET
    workflow: str | UnsetType = UNSET
    hash: str


class AuditChain(Struct, frozen=True):
    first: int | None
    last: int
    hash: str | None


class Reloaded(Struct, frozen=True, kw_only=True):
    """The names of what has changed."""

    devices: list[str]
    workflows: list[str]
    notes: list[str]


class RunCount(Struct, frozen=True):
    runs: int
