"""One call as it passes through the gate, and what the journal has recorded about it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, NoReturn

from edged.actions import approvals
from edged.core import entries as e
from edged.core.data import Json, Values, as_text, copy
from edged.core.errors import InDoubt, ToolError
from edged.core.journal import Slot
from edged.core.tools import ToolSpec
from edged.devices.device import Device

MAX_REPEATS = 3
"""The most attempts at an idempotent call after crashes, since it may be causing them."""

_INTERRUPTED = "the daemon stopped after the call began and before its outcome was recorded"


@dataclass(frozen=True)
class Request:
    """A call that a run asks the gate to make."""

    tool: str
    args: Values = field(default_factory=dict)
    timeout: float | None = None
    why: str = ""
    evidence: str = ""
    chosen_by: str = "workflow"
    handles_doubt: bool = False
    """Raise `InDoubt` for the caller's `on_doubt`, and do not wait for an operator."""
    recheck: Callable[[], Awaitable[None]] | None = None
    """Called before a stale run writes. It halts the run if the fault has gone."""
    ask_after_blind_call: bool = False
    """With no `recheck`: ask a person before a write that follows a call that showed nothing."""
    may_pause: bool = False
    """The tool may pause or run subgraphs. After a pause it runs again, whatever its effect."""


@dataclass
class Call:
    slot: Slot
    request: Request
    device: Device
    spec: ToolSpec
    args: Values
    readings: list[e.Reading] = field(default_factory=list)
    """What its interlocks have read."""

    @property
    def tool(self) -> str:
        return self.request.tool

    @property
    def writes(self) -> bool:
        return self.spec.effect != "read"

    @property
    def resource(self) -> str:
        return self.spec.resource_of(self.args)

    @property
    def timeout(self) -> float:
        given = self.request.timeout
        return float(self.device.tools[self.spec.name].timeout if given is None else given)

    def record(
        self,
        status: Literal["ok", "failed", "refused", "doubt", "dry", "paused"],
        result: Json = None,
        error: ToolError | None = None,
        note: str = "",
    ) -> e.Called:
        entry = e.Called(
            task=self.slot.task,
            slot=self.slot.ordinal,
            tool=self.tool,
            args=self.args,
            effect=self.spec.effect,
            status=status,
            result=result,
            error=e.Fault(error.code, error.message, self.tool) if error else None,
            note=note,
            interlocks=tuple(self.readings) if status == "refused" else (),
            at_fault=error.at_fault if error and not self.writes else None,
        )
        self.slot.journal.append(entry)
        return entry

    def record_failure(self, error: ToolError) -> e.Called:
        definite = self.spec.effect != "unrepeatable" or not error.sent or error.code == "rejected"
        return self.record("failed" if definite else "doubt", error=error)

    def check_replay(self) -> None:
        """Raise if the task made a different call at this point when it ran before."""
        args = self.args
        for entry in self.slot.entries:
            if (changed := approvals.change_in([entry])) is not None:
                args, same = changed, True
            elif isinstance(entry, e.Intent | e.Called):
                same = (entry.tool, entry.args) == (self.tool, args)
            elif isinstance(entry, e.Pause) and entry.kind == "approval":
                same = (entry.value["tool"], entry.value["args"]) == (self.tool, args)
            else:
                same = not isinstance(entry, e.Remembered | e.Decided) and getattr(
                    entry, "kind", ""
                ) not in ("answer", "timer")
            if not same:
                self.slot.diverged(f"{self.tool} {as_text(self.args)}")

    def settled(self) -> e.Called | e.Resolved | None:
        """The call's final outcome, or None if it is still to be attempted. May pause."""
        slot = self.slot
        if isinstance(intent := slot.last, e.Intent):
            if intent.effect == "unrepeatable":
                self.record("doubt", error=ToolError("interrupted", _INTERRUPTED))
            elif sum(isinstance(entry, e.Intent) for entry in slot.entries) >= MAX_REPEATS:
                self.record(
                    "failed", error=ToolError("interrupted", f"{MAX_REPEATS} times, {_INTERRUPTED}")
                )
        match last := slot.last:
            case e.Called(status="doubt", error=e.Fault(message=cause)):
                if not self.request.handles_doubt:
                    slot.pause("doubt", {"tool": self.tool, "args": self.args, "cause": cause})
                handled = e.Resolved(
                    task=slot.task, slot=slot.ordinal, tool=self.tool, happened=None
                )
                slot.journal.append(handled)
                return handled
            case e.Called() if last.status != "paused":
                return last
            case e.Resolved() if last.happened is not False:
                return last
            case e.Pause():
                slot.answer(last.kind)
        return None

    def deliver(self, outcome: e.Called | e.Resolved) -> Json:
        """Return or raise a final outcome, just as it was the first time."""
        if isinstance(outcome, e.Resolved):
            if outcome.happened:
                return {} if outcome.result is None else copy(outcome.result)
            doubted = [entry for entry in self.slot.entries if isinstance(entry, e.Called)][-1]
            self._raise(InDoubt, doubted)
        if outcome.error:
            self._raise(ToolError, outcome)
        return copy(outcome.result)

    def _raise(self, kind: type[ToolError], outcome: e.Called) -> NoReturn:
        assert outcome.error is not None
        raise kind(outcome.error.code, outcome.error.message, tool=self.tool)
