"""What the engine and the gate need from storage, and how a task does each thing only once."""

import asyncio
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Literal, NoReturn, Protocol, TypeAlias

from msgspec import Struct

from edged.core import entries as e
from edged.core.clock import Clock
from edged.core.data import Json, Values, new_id, plain
from edged.core.errors import BudgetSpent, GraphError
from edged.core.progress import Progress

Durability: TypeAlias = Literal["sync", "async", "exit"]
Resource: TypeAlias = Literal["steps", "tool_calls", "model_calls", "tokens"]


class Budget(Struct, frozen=True, omit_defaults=True):
    steps: int = 10_000
    tool_calls: int = 10_000
    model_calls: int = 100
    tokens: int = 1_000_000
    time: float | None = None


class RunOptions(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """What was asked of a run. It is stored with the run and never changes."""

    inputs: Values = {}
    budget: Budget = Budget()
    durability: Durability = "sync"
    dry_run: bool = False
    tools: tuple[str, ...] | None = None
    """Patterns for the only tools that it may use."""
    break_before: tuple[str, ...] = ()
    break_after: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    metadata: Values = {}
    parent: str | None = None
    """The run that it forks from, at checkpoint `parent_seq`. `inputs` then edits the state."""
    parent_seq: int = 0
    by: str = ""
    begun_by: Literal["", "input", "edit"] = ""
    """For a Python program's fork: what it was given at that checkpoint, if anything."""
    model_chosen: bool = False
    """A model in another program has asked for it."""


class Journal(Protocol):
    """One run's entries, in order."""

    run: str
    workflow: str
    options: RunOptions
    progress: Progress
    clock: Clock
    in_progress: Counter[str]
    """The reads and decisions that have begun, but that `progress` does not count yet."""

    def append(self, entry: e.AnyEntry, *, keep: bool = True) -> int:
        """Apply an entry, queue it for the disk if `keep`, and return its sequence number."""

    async def commit(self) -> None:
        """Return once all that was appended would survive a power cut."""

    async def end_step(self) -> None:
        """Commit, start a commit or do neither, as the run's durability says."""

    async def signalled(self) -> None:
        """Wait for the next entry that may end a pause."""


class Ledger(Protocol):
    """What the gate must know across runs. It is kept even after their journals are deleted.

    An empty `resource` means the whole device, and so overlaps every other resource.
    """

    def intents(self, wiring: str, tool: str, resource: str, *, since: float | None) -> list[float]:
        """The uptime of each write after `since`. With None, of each since the last repair."""

    def runs_in_doubt(self, wiring: str, tool: str, resource: str) -> list[str]:
        """The runs in which a call of this tool is in doubt."""

    def switch(self, name: str) -> str | None:
        """The note on a switch, or None if it is not set.

        The switches are `maintenance`, `lost` (the store was lost) and `WIRING TOOL` (disabled).
        """


class Paused(BaseException):
    """Raised to leave a task that must wait. It is no `Exception`, so nodes do not catch it."""

    def __init__(self, pauses: Sequence[e.Pause]):
        self.pauses = pauses


class Halt(Exception):
    """Raised to stop the whole run after a `Halted` entry. Each `finally` still runs."""

    def __init__(self, ending: e.Ending):
        super().__init__(ending.reason)
        self.ending = ending


async def until_ready(journal: Journal, pauses: Sequence[e.Pause]) -> None:
    """Wait until one of `pauses` is answered or due."""
    due = min((pause.until for pause in pauses if pause.until is not None), default=None)
    with suppress(TimeoutError):
        async with journal.clock.deadline(due):
            while all(journal.progress.is_open(pause) for pause in pauses):
                await journal.signalled()


class Scope:
    """A running task or tool. It numbers its slots, so that a rerun finds their records."""

    def __init__(self, journal: Journal, path: str, *, closing: bool = False, prefix: str = ""):
        self.journal = journal
        self.path = path
        self.closing = closing
        self._prefix, self._latest = prefix, ""
        self._ordinals = itertools.count()
        self.loop = asyncio.get_running_loop()

    def slot(self) -> "Slot":
        self._latest = f"{self._prefix}{next(self._ordinals)}"
        return Slot(self, self._latest)

    @property
    def latest_slot(self) -> "Slot":
        return Slot(self, self._latest)

    def nested(self, prefix: str) -> "Scope":
        """For a tool that may do all that its caller may, under numbers of its own."""
        return Scope(self.journal, self.path, closing=self.closing, prefix=prefix)

    @contextmanager
    def as_current(self) -> Iterator[None]:
        token = current_scope.set(self)
        try:
            yield
        finally:
            current_scope.reset(token)

    def check_budget(self, resource: Resource) -> None:
        """Raise if the budget has no room for one more. A `finally` gets a second full budget."""
        journal = self.journal
        allowed = getattr(journal.options.budget, resource)
        used = getattr(journal.progress.facts, resource) + journal.in_progress[resource]
        if used >= allowed * (2 if self.closing else 1):
            raise BudgetSpent(
                f"the run has spent its budget of {allowed} {resource.replace('_', ' ')}; "
                f"if that is too few, raise budget.{resource}"
            )

    @contextmanager
    def spending(self, resource: Resource) -> Iterator[None]:
        """Reserve one unit of `resource` while it is used, so parallel tasks cannot overspend."""
        self.check_budget(resource)
        self.journal.in_progress[resource] += 1
        try:
            yield
        finally:
            self.journal.in_progress[resource] -= 1

    def ask(
        self, value: Json, kind: e.PauseKind = "answer", timeout: float | None = None
    ) -> e.Answered:
        """The answer to a question, pausing the task until there is one."""
        slot = self.slot()
        if slot.last is None:
            slot.pause(kind, plain(value), timeout)
        return slot.answer(kind)


current_scope: ContextVar[Scope] = ContextVar("edged_scope")


class Slot:
    """One call, decision or question of a task, with what the journal holds about it."""

    def __init__(self, scope: Scope, ordinal: str):
        self.scope = scope
        self.journal = scope.journal
        self.task = scope.path
        self.ordinal = ordinal

    @property
    def entries(self) -> Sequence[e.SlotEntry]:
        return self.journal.progress.task(self.task).slots.get(self.ordinal, ())

    @property
    def last(self) -> e.SlotEntry | None:
        return entries[-1] if (entries := self.entries) else None

    def tool_scope(self, *, is_nested: bool = False) -> Scope:
        """The scope for what a tool does.

        It has its own numbers, because a rerun skips the tool.
        """
        scope, prefix = self.scope, f"{self.ordinal}."
        return scope.nested(prefix) if is_nested else Scope.nested(scope, prefix)

    def pause(self, kind: e.PauseKind, value: Json, timeout: float | None = None) -> NoReturn:
        until = None if timeout is None else self.journal.clock.now() + timeout
        pause = e.Pause(
            task=self.task, slot=self.ordinal, id=new_id(), kind=kind, value=value, until=until
        )
        self.journal.append(pause)
        raise Paused([pause])

    def answer(self, kind: e.PauseKind) -> e.Answered:
        """How this slot's pause ended. Pauses the task again if it has not."""
        last = self.last
        if not isinstance(last, e.Pause | e.Answered) or last.kind != kind:
            self.diverged(f"a pause for {kind}")
        if isinstance(last, e.Answered):
            return last
        if last.until is None or self.journal.clock.now() < last.until:
            raise Paused([last])
        lapsed = e.Answered(task=self.task, slot=self.ordinal, id=last.id, kind=last.kind)
        self.journal.append(lapsed)
        return lapsed

    def recall(self, request: str) -> e.Remembered | None:
        """What `remember` recorded when the task ran before, if it did."""
        last = self.last
        if last is None or (isinstance(last, e.Remembered) and last.request == request):
            return last
        self.diverged(request)

    def decided(self, evidence: str) -> e.Decided | None:
        """What was decided here when the task ran before, if it did."""
        last = self.last
        if last is None or (isinstance(last, e.Decided) and last.evidence == evidence):
            return last
        self.diverged("a decision on other evidence")

    def remember(self, request: str, value: Json) -> e.Remembered:
        entry = e.Remembered(task=self.task, slot=self.ordinal, request=request, value=plain(value))
        self.journal.append(entry)
        return entry

    def diverged(self, now: str) -> NoReturn:
        """Raise because the task, on running again, asked for something different."""
        raise GraphError(
            f"task {self.task} ran again and asked for {now}, but the journal holds something else "
            f"at that point (#{self.ordinal}); a node must make the same calls in the same order",
            code="diverged",
        )
