"""The entries of a run's journal.

The journal is the only record of a run. Its state, history and event stream are all read from it,
and so is the point at which it resumes. Entries are stored as JSON, so a field can be added with a
default, but never renamed or removed.
"""

from typing import Literal, TypeAlias

from msgspec import UNSET, Struct, field

from edged.core.data import Json, Values
from edged.core.model import Neighbour
from edged.core.tools import Effect

Status: TypeAlias = Literal["queued", "running", "waiting", "completed", "failed", "cancelled"]
Outcome: TypeAlias = Literal["healthy", "repaired", "done", "escalated", "unknown"]
PauseKind: TypeAlias = Literal["approval", "answer", "timer", "doubt", "maintenance", "breakpoint"]

ENDED: tuple[Status, ...] = ("completed", "failed", "cancelled")


class Part(Struct, frozen=True, omit_defaults=True):
    """The base class of values that are stored inside entries."""


class Fault(Part, frozen=True):
    """An error, as expressions see it."""

    code: str
    message: str
    tool: str = ""


class Reading(Part, frozen=True):
    """What an interlock read."""

    tool: str
    args: Values
    result: Json = None
    error: Fault | None = None


class Reboot(Part, frozen=True):
    """What a later daemon needs in order to tell whether a reboot happened."""

    boot: str
    """The id of the boot that is to end."""
    due: float
    """The uptime at which it has failed, if that boot still goes on."""
    why: str = ""


class Ending(Part, frozen=True):
    """How a run or a subgraph ended."""

    status: Status
    reason: str
    outcome: Outcome | None = None
    output: Json = None
    error: Fault | None = None
    evidence: tuple[int, ...] = ()
    """The sequence numbers of the calls that support this outcome."""


class Send(Part, frozen=True):
    """Starts one task of a node in the next step, with an input of its own.

    Return a list of them from a conditional edge, or in `Command.goto`, to run a node once for each
    item, in parallel.

    ```python
    from edged import Send


    def for_each_port(state):
        return [Send("probe", {"port": port}) for port in state["ports"]]
    ```
    """

    node: str
    """The node's name."""
    arg: Json
    """JSON data, which the node gets in place of the state."""


class Planned(Part, frozen=True):
    """A task of the next step. Only a fanned-out task has an `index` and an `arg`."""

    node: str
    index: int | None = None
    arg: Json = UNSET

    def key(self, step: int) -> str:
        return f"{self.node}:{step}" if self.index is None else f"{self.node}:{step}.{self.index}"


class Fold(Part, frozen=True):
    """How a checkpoint changes one key of the state: with a built-in reducer, or by `drop`.

    If `writes` is None, the writes are taken from the step's tasks, so no value is stored twice.
    """

    reducer: str
    writes: list[Json] | None = None


class RunFacts(Struct, omit_defaults=True):
    """How much of its budget a run has used, and what has happened to it, over all its resumes."""

    steps: int = 0
    tool_calls: int = 0
    model_calls: int = 0
    tokens: int = 0
    time: float = 0
    model_chosen: bool = False
    """A model has made a decision in this run, or in an earlier run of its thread."""
    stale: bool = False
    """What it knows may be out of date.

    Since its last write it has waited for a person, or the board has rebooted, or a tool has had an
    internal error.
    """
    rebooted: bool = False
    misfired: str = ""
    """A tool whose failure showed nothing of its device, until it works or the run writes."""
    crashes: int = 0
    """How often the daemon has died during this run since the run last made progress."""
    halt: Ending | None = None
    cancelled: bool = False
    abandoned: bool = False
    """Even `finally` is skipped: the run was cancelled twice, or `finally` ran out of time."""


class Entry(Struct, frozen=True, omit_defaults=True, kw_only=True, tag_field="type"):
    task: str = ""
    """The task's path, such as `outer:2|inner:0.7`. It is empty for an entry about the whole run.

    Each part is `node:step`, with `.index` for one task of a fan-out. A `|` leads into a subgraph.
    """


class Checkpoint(Entry, frozen=True, kw_only=True, tag="checkpoint"):
    """The end of a step. `task` is the namespace: the path of the task running this subgraph."""

    step: int
    """How many steps have been taken. This is also the number of the step in `next`."""
    ran: tuple[str, ...] = ()
    folds: dict[str, Fold] = {}
    next: tuple[Planned, ...] = ()
    joins: dict[str, tuple[str, ...]] = {}
    """The nodes that have arrived at each join that is still waiting. A deferred node that is
    waiting is listed under its own name."""
    ending: Ending | None = None
    closing: bool = False
    """The graph has ended, and only its `finally` is left."""
    facts: RunFacts | None = field(default=None, name="standing")
    """Set if loading can start at this checkpoint, with only the state from earlier entries."""


class Started(Entry, frozen=True, kw_only=True, tag="task"):
    """A task began, or began again."""


class Updated(Entry, frozen=True, kw_only=True, tag="update"):
    """A task finished."""

    update: Values = {}
    goto: tuple[str | Send, ...] = ()
    ending: Ending | None = None


class Failed(Entry, frozen=True, kw_only=True, tag="error"):
    """A task raised an error. With `retry_at` it will run again."""

    error: Fault
    retry_at: float | None = None


class Emitted(Entry, frozen=True, kw_only=True, tag="custom"):
    """A task sent data to the run's event stream."""

    data: Json


class Token(Entry, frozen=True, kw_only=True, tag="token"):
    """A piece of text that the model has written."""

    text: str
    message: Json = None
    """In a Python graph: the piece of a chat message that the text is in."""
    metadata: Values = {}


class Checked(Entry, frozen=True, kw_only=True, tag="health"):
    """The result of a health check that began after entry `since`.

    `task` is the graph's namespace.
    """

    ok: bool
    since: int
    calls: tuple[int, ...]
    unknown: bool = False
    """The check could not be made, so it shows neither health nor a fault."""
    cause: str = ""


class Moved(Entry, frozen=True, kw_only=True, tag="status"):
    """The run's status changed."""

    status: Status
    waiting_for: str | None = None
    ending: Ending | None = None
    holding: bool = False
    """The run is queued, but still holds its devices."""
    crashed: bool = False
    """It was running when the daemon died."""
    damaged: bool = False
    """Its journal cannot be read, so what it has written is in doubt."""
    repaired: tuple[tuple[str, str], ...] = ()
    """The (wiring, tool) pairs whose `until repaired` limits are reset by this ending."""
    resources: tuple[str, ...] = ()
    """The resources for which those limits are reset, besides the ones that the run wrote to."""


class Halted(Entry, frozen=True, kw_only=True, tag="halt"):
    """The run must stop, run its `finally` nodes, and end as `ending` says."""

    ending: Ending
    by: str = ""
    abandon: bool = False


class Rebooted(Entry, frozen=True, kw_only=True, tag="reboot"):
    """The board has rebooted since the run's previous entry."""

    boot: str


class SlotEntry(Entry, frozen=True, kw_only=True):
    """An entry about one call, decision or question of a task.

    These are numbered within the task. When the task runs again, each finds its earlier result by
    that number, and so happens only once.
    """

    slot: str = ""
    """The number within the task. Empty for a live read, which is made again every time."""


class Remembered(SlotEntry, frozen=True, kw_only=True, tag="value"):
    """A value that a task computed once, and must get again if it reruns."""

    request: str
    value: Json = None


class Decided(SlotEntry, frozen=True, kw_only=True, tag="decision"):
    """A decision, made by a rule or by the model. `choice` is None if it is unsure."""

    evidence: str
    choice: str | None
    by: Literal["rule", "model"] | None
    confidence: float
    topic: str = ""
    """The workflow and node under which an operator's correction is kept."""
    choices: tuple[str, ...] = ()
    scores: dict[str, float] = {}
    nearest: tuple[Neighbour, ...] = ()
    args: Values = {}
    note: str = ""
    tokens: int = 0
    asked_model: bool = False


class Pause(SlotEntry, frozen=True, kw_only=True, tag="interrupt"):
    """A task waits, for a person or until the uptime `until`."""

    id: str
    kind: PauseKind
    value: Json = None
    until: float | None = None


class Answered(SlotEntry, frozen=True, kw_only=True, tag="answer"):
    """A pause is over. `by` is empty when its time ran out."""

    id: str
    kind: PauseKind
    value: Json = None
    by: str = ""
    note: str = ""
    boot: str = ""


class Intent(SlotEntry, frozen=True, kw_only=True, tag="intent"):
    """A write is about to begin. This uses up its approval, and counts against limits."""

    tool: str
    args: Values
    effect: Effect
    wiring: str
    authority: str
    """The rule that allowed it, or who approved it."""
    timeout: float
    interlocks: tuple[Reading, ...] = ()
    model_chosen: bool = False
    tidying: bool = False
    """The write is in a `finally`, so the run did not first check whether the fault had gone."""
    resource: str = ""
    reboot: Reboot | None = None


class Called(SlotEntry, frozen=True, kw_only=True, tag="call"):
    """A call's outcome. `refused` means that the gate stopped it, and `dry` that a dry run did."""

    tool: str
    args: Values
    effect: Effect
    status: Literal["ok", "failed", "refused", "doubt", "dry", "paused"]
    result: Json = None
    error: Fault | None = None
    note: str = ""
    interlocks: tuple[Reading, ...] = ()
    """The interlock readings of a refused write. Other writes have them in their `Intent`."""
    at_fault: bool | None = None
    """For a read that failed, whether that shows a fault of the device."""


class Resolved(SlotEntry, frozen=True, kw_only=True, tag="resolved"):
    """A call in doubt was resolved. `happened` is None if the workflow's `on_doubt` handled it."""

    tool: str
    happened: bool | None
    by: str = ""
    result: Json = None


AnyEntry: TypeAlias = (
    Checkpoint | Started | Updated | Failed | Emitted | Token | Checked | Moved | Halted | Rebooted
    | Remembered | Decided | Pause | Answered | Intent | Called | Resolved
)  # fmt: skip


class Record(Struct, frozen=True):
    """An entry with its place in the journal."""

    seq: int
    uptime: float
    wall: float
    entry: AnyEntry


def kind_of(entry: Entry | type[Entry]) -> str:
    return str(entry.__struct_config__.tag)


def node_of(task: str) -> str:
    return task.rpartition("|")[2].partition(":")[0]
