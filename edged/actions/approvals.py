"""What a person is asked to approve, and how their answer is recorded in the journal."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from edged.core import entries as e
from edged.core.data import Json, Values
from edged.core.errors import Invalid
from edged.core.journal import Journal
from edged.core.tools import Effect, ToolSpec

_CHANGED = "changed_to"
VOID = "void"
"""The answer to an approval that has been withdrawn, and will be asked for afresh."""


class Approval(Struct, frozen=True):
    """All that an approver sees. An approval is valid for exactly this call, once."""

    tool: str
    args: Values
    effect: Effect
    why: str
    evidence: str
    chosen_by: str
    asks_because: str
    wiring: str
    fingerprint: str
    health: str = ""
    """Why the run's latest health check did not pass."""


def answer(journal: Journal, pause: e.Pause, value: Json, by: str, note: str = "") -> None:
    boot = journal.clock.boot
    journal.append(
        e.Answered(
            task=pause.task,
            slot=pause.slot,
            id=pause.id,
            kind=pause.kind,
            value=value,
            by=by,
            note=note,
            boot=boot,
        )
    )


def decide(
    journal: Journal,
    pause: e.Pause,
    *,
    approved: bool,
    by: str,
    note: str = "",
    args: Values | None = None,
) -> None:
    """`args` are all the arguments that were approved, from `changed`."""
    verdict = {"approved": approved, "tool": pause.value["tool"], "args": pause.value["args"]}
    if args is not None and args != pause.value["args"]:
        verdict[_CHANGED] = args
    answer(journal, pause, verdict, by, note)


def changed(
    spec: ToolSpec, asked: Values, changes: Values, validate: Callable[[Values], Values]
) -> Values:
    """The arguments with an approver's changes. Raises `Invalid`."""
    args = validate(asked | changes)
    if spec.resource_of(args) != spec.resource_of(asked):  # the run has locked only that one
        raise Invalid(f"'{spec.resource}' cannot be changed; deny the call, and make another")
    return args


def change_in(entries: Sequence[e.SlotEntry]) -> Values | None:
    """The arguments that an approver has given a call. They stay, if it must be asked again."""
    answers = (one for one in reversed(entries) if isinstance(one, e.Answered))
    verdicts = (one.value for one in answers if one.kind == "approval" and one.value != VOID)
    return next((one[_CHANGED] for one in verdicts if one and _CHANGED in one), None)


def resolve(
    journal: Journal, pause: e.Pause, *, happened: bool, by: str, result: Json = None
) -> None:
    tool = pause.value["tool"]
    journal.append(
        e.Resolved(
            task=pause.task, slot=pause.slot, tool=tool, happened=happened, by=by, result=result
        )
    )


def unspent(entries: Sequence[e.SlotEntry]) -> tuple[e.Pause, e.Answered] | None:
    """The latest answered approval, unless a write has used it up."""
    for index, entry in reversed(list(enumerate(entries))):
        if isinstance(entry, e.Intent):
            break
        if isinstance(entry, e.Answered) and entry.kind == "approval":
            pause = entries[index - 1]
            assert isinstance(pause, e.Pause)
            return None if entry.value == VOID else (pause, entry)
    return None


def declined(entries: Sequence[e.SlotEntry]) -> e.Answered | None:
    """The denial, if a person has refused this attempt."""
    _, answered = unspent(entries) or (None, None)
    return answered if answered and answered.by and not answered.value["approved"] else None
