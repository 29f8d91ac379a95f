"""A thread's state at a checkpoint, as Python callers see it."""

from dataclasses import dataclass, field
from typing import Any, Self

from edged.api.values import from_stored
from edged.core import entries as e
from edged.core.data import Json, Values, copy
from edged.core.errors import GraphError, Invalid
from edged.core.progress import Frame, Progress, fold_into, public
from edged.graph import Graph
from edged.graph.state import step_folds


@dataclass(frozen=True)
class Interrupt:
    """Something that a paused run is waiting for. Answer it with `Command(resume=...)`."""

    value: Json
    """The question. For an approval or a doubt, a dict with the `tool` and its `args`."""
    id: str
    """Identifies it, to answer several at once with `Command(resume={id: answer})`."""
    kind: e.PauseKind = "answer"
    """`answer` for a question from `interrupt`, `approval`, or `doubt` for a call in doubt."""


@dataclass(frozen=True)
class Position:
    """A checkpoint: a run, and a sequence number in it. Number 0 is before its input."""

    run: str
    seq: int

    @classmethod
    def parse(cls, checkpoint_id: str) -> Self:
        run, _, seq = str(checkpoint_id).partition(":")
        if not seq.isdecimal():
            raise Invalid(
                f"'{checkpoint_id}' is not a checkpoint id; take one from get_state_history"
            )
        return cls(run, int(seq))

    def __str__(self) -> str:
        return f"{self.run}:{self.seq}"


@dataclass(frozen=True)
class PregelTask:
    """A task that was planned at a checkpoint, and what became of it."""

    id: str
    """Unique within its run."""
    name: str
    """Its node."""
    path: tuple[object, ...]
    """How it was started: by an edge, or as one of a step's `Send`s."""
    error: Exception | None = None
    """An `EdgedError` with the message of what it raised."""
    interrupts: tuple[Interrupt, ...] = ()
    """What it has asked. Of the latest checkpoint, only what is still unanswered."""
    state: Any = None
    """For a subgraph, the config of its state. With `subgraphs=True`, its `StateSnapshot`."""
    result: Any = None
    """Its update, once it has finished."""


@dataclass(frozen=True)
class StateSnapshot:
    """A thread's state at one checkpoint, from `get_state` or `get_state_history`."""

    values: Any
    """The state. The latest includes the writes of tasks that have finished in the current step."""
    next: tuple[str, ...]
    """The nodes that run next. It is empty when the run has ended."""
    config: Values
    """Pass this to `invoke`, `get_state` or `update_state` to refer to this checkpoint."""
    metadata: Values
    """The `step` number, and the `source`: `input`, `loop`, `update` or `fork`. It can also be
    asked for the `run` id, the nodes that `ran` last, `status` and `dry_run`."""
    interrupts: tuple[Interrupt, ...]
    """What the run is waiting for."""
    subgraphs: dict[str, Values] = field(default_factory=dict, compare=False)
    """The state of each unfinished subgraph, by namespace."""
    created_at: str | None = None
    """When the checkpoint was made, by the board's clock."""
    parent_config: Values | None = None
    """The config of the checkpoint before it."""
    tasks: tuple[PregelTask, ...] = ()
    """The tasks of the step that follows."""


def interrupt_of(pause: e.Pause) -> Interrupt:
    return Interrupt(from_stored(pause.value), pause.id, pause.kind)


def asks_a_person(pause: e.Pause) -> bool:
    return pause.kind not in ("timer", "breakpoint")


def questions(progress: Progress) -> list[e.Pause]:
    return sorted(filter(asks_a_person, progress.pauses()), key=lambda one: one.task)


def values_so_far(graph: Graph, frame: Frame) -> Values:
    """The state, with the writes of the tasks that have finished in the step under way."""
    state, finished = copy(frame.state), frame.finished()
    try:
        return public(fold_into(state, step_folds(graph.keys, state, finished), finished))
    except (GraphError, Invalid):
        return public(state)
