"""What a run can be waiting for."""

import re
from typing import TypeAlias

import msgspec
from msgspec import UNSET, Struct, UnsetType

from edged.core import entries as e
from edged.core.data import Json, Values
from edged.core.tools import Effect
from edged.views.related import Related

_ENCODABLE = re.compile(r'[^"\\\x00-\x1f]+')


class Wait(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    id: str | UnsetType = UNSET
    """What `approve`, `deny` and `answer` take. The doubt of a run that has ended has none."""
    node: str | UnsetType = UNSET
    call: str
    seconds_left: float | UnsetType | None = UNSET
    run: str | UnsetType = UNSET
    workflow: str | UnsetType = UNSET
    """This and `run` are given in a list of the waits of many runs."""


class Approval(Wait, frozen=True, kw_only=True, tag="approval"):
    tool: str
    args: Values
    effect: Effect
    why: str
    evidence: str
    chosen_by: str
    asks_because: str
    wiring: str
    health: str = ""
    related: Related | UnsetType = UNSET


class Question(Wait, frozen=True, kw_only=True, tag="answer"):
    """An `ask` node has `question` and `schema`. Python's `interrupt` may give any `value`."""

    question: Json = UNSET
    schema: Json = UNSET
    value: Json = UNSET


class Breakpoint(Wait, frozen=True, kw_only=True, tag="breakpoint"):
    before: tuple[str, ...]
    after: tuple[str, ...]


class Doubt(Wait, frozen=True, kw_only=True, tag="doubt"):
    tool: str
    args: Values
    cause: str | UnsetType = UNSET


class Maintenance(Wait, frozen=True, kw_only=True, tag="maintenance"):
    tool: str
    args: Values
    note: str


class Timer(Wait, frozen=True, kw_only=True, tag="timer"):
    seconds: int | float


AnyWait: TypeAlias = Approval | Question | Breakpoint | Doubt | Maintenance | Timer


def wait_of(
    pause: e.Pause, now: float, run: str | UnsetType = UNSET, workflow: str | UnsetType = UNSET
) -> AnyWait:
    common: Values = {
        "id": pause.id,
        "node": e.node_of(pause.task),
        "call": f"{pause.task}#{pause.slot}",
        "seconds_left": None if pause.until is None else round(max(0, pause.until - now), 1),
    }
    if run and workflow:
        common |= {"run": run, "workflow": workflow}
    if pause.kind == "answer":
        return _question(pause.value, common)
    wait: AnyWait = msgspec.convert(pause.value | common | {"kind": pause.kind}, AnyWait)
    return wait


def _question(value: Json, common: Values) -> Question:
    """The keys of an object that was given to `interrupt` stand beside edged's own."""
    if not isinstance(value, dict):
        return Question(value=value, **common)
    if value.keys() == {"question", "schema"}:
        return Question(**value, **common)
    own = Question.__struct_fields__
    known = {key: one for key, one in value.items() if key in own}
    others = [key for key in value if key not in (*own, "kind") and _ENCODABLE.fullmatch(key)]
    names = {f"key{number}": key for number, key in enumerate(others)}
    extended = msgspec.defstruct(
        "Question", names, bases=(Question,), rename=names, kw_only=True, tag="answer"
    )
    given = {name: value[key] for name, key in names.items()}
    question = extended(**{"value": value} | known | common | given)
    assert isinstance(question, Question)
    return question
