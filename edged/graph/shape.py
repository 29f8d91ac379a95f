"""What a graph is made of: its nodes, and the tasks that run them."""

import random
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Generic, Literal, Protocol, TypeVar

from msgspec import UNSET, structs

from edged.core.data import Json, Values
from edged.core.entries import Checkpoint, Ending, Send
from edged.core.errors import GraphError, Invalid, Place, ToolError
from edged.core.journal import Journal, Scope
from edged.core.progress import Frame
from edged.graph import state
from edged.graph.scheduling import yield_to_loop
from edged.graph.state import Key

START = "__start__"
"""The name of a graph's entry. An edge from it says which node runs first."""
END = "__end__"
"""The name of a graph's exit. An edge to it ends that branch."""

Destination = TypeVar("Destination", bound=str)


@dataclass(frozen=True, kw_only=True, repr=False)
class Command(Generic[Destination]):
    """What a node returns to update the state and also choose what runs next.

    Annotate the node's result as `Command[Literal["a", "b"]]`, so that the checks and the drawing
    know where it can go. A `Command` is also the input that resumes a paused run.

    ```python
    from typing import Literal

    from edged import Command


    def look(state) -> Command[Literal["reset", "report"]]:
        tries = state["tries"] + 1
        return Command(update={"tries": tries}, goto="reset" if tries < 3 else "report")
    ```
    """

    PARENT: ClassVar[Literal["parent"]] = "parent"
    """The value of `graph` that means the graph which contains this subgraph."""

    update: Any = None
    """The writes to the state: a dict, a list of pairs, or an instance of the state's class."""
    goto: str | Send | Sequence[str | Send] = ()
    """What runs next, in addition to the node's edges: a name, a `Send`, or a list of those."""
    graph: Literal["parent"] | None = None
    """`Command.PARENT` ends this subgraph, and applies the command to its parent graph."""
    resume: Json = UNSET
    """Only as a graph's input: the answer to its interrupt, or a dict of answers by id."""

    def __repr__(self) -> str:
        given = (one.name for one in fields(self) if getattr(self, one.name) is not one.default)
        return f"Command({', '.join(f'{name}={getattr(self, name)!r}' for name in given)})"

    @property
    def targets(self) -> tuple[str | Send, ...]:
        """`goto` as a tuple."""
        return (self.goto,) if isinstance(self.goto, str | Send) else tuple(self.goto)


@dataclass(frozen=True)
class Step:
    """What a task returns to the engine: its writes, and where to go next."""

    update: Values = field(default_factory=dict)
    goto: tuple[str | Send, ...] = ()
    ending: Ending | None = None


class Retries(Protocol):
    def delay(self, error: Exception, retries: int) -> float | None:
        """How long to wait before another attempt, or None if there is to be none."""


@dataclass(frozen=True, kw_only=True)
class RetryPolicy:
    """When a node runs again after an exception. Pass it to `StateGraph.add_node`.

    ```python
    from edged import RetryPolicy, ToolError

    patient = RetryPolicy(max_attempts=5, initial_interval=2, retry_on=ToolError)
    ```

    A retry does not repeat a write that succeeded, and an `InDoubt` error is never retried.
    """

    max_attempts: int = 3
    """The number of attempts in all, including the first."""
    initial_interval: float = 0.5
    """Seconds to wait before the first retry."""
    backoff_factor: float = 2
    """Each wait is this many times as long as the one before."""
    max_interval: float = 128
    """The longest wait, in seconds."""
    retry_on: type[Exception] | Sequence[type[Exception]] | Callable[[Exception], bool] = Exception
    """An exception class, a list of them, or a function that says whether to retry an error."""
    jitter: bool = False
    """Whether to add up to a second to each wait, at random."""

    def delay(self, error: Exception, retries: int) -> float | None:
        """Seconds to wait after `error`, when `retries` have been made. None means no retry."""
        return self.after(retries) if self.covers(error) else None

    def covers(self, error: Exception) -> bool:
        """Whether `retry_on` matches `error`."""
        on = self.retry_on
        if isinstance(on, Sequence):
            return isinstance(error, tuple(on))
        return isinstance(error, on) if isinstance(on, type) else on(error)

    def after(self, retries: int) -> float | None:
        """Seconds to wait when `retries` have been made, or None if no attempt is left."""
        if retries + 1 >= self.max_attempts:
            return None
        wait = self.initial_interval * self.backoff_factor ** min(retries, 50)
        return min(self.max_interval, wait) + self.jitter * random.random()


@dataclass(frozen=True)
class Exit:
    """One possible route out of a node. The checks and the drawing use it."""

    targets: tuple[str, ...]
    """The nodes that this route starts, in parallel."""
    label: str = ""
    place: Place | None = None


@dataclass(frozen=True, kw_only=True)
class Node:
    name: str
    run: Callable[["Task"], Awaitable[Step]]
    exits: tuple[Exit, ...] = ()
    forks: bool = False
    """It may take several of its exits at once."""
    unlisted: bool = False
    """It may go to nodes that `exits` does not list."""
    retry: Retries | None = None
    timeout: float | None = None
    on_error: Callable[["Task", Exception], Step | Awaitable[Step] | None] | None = None
    deferred: bool = False
    """An edge to it waits until nothing else is left to run."""
    for_each: Callable[[Values], Sequence[Json]] | None = None
    concurrency: int | None = None
    writes: frozenset[str] = frozenset()
    """The keys that it is known to set."""
    kind: str = ""
    detail: str = ""
    subgraph: "Graph | None" = None
    place: Place | None = None


@dataclass(frozen=True)
class Join:
    """`target` runs once all of `sources` have gone to this join, by its `name`."""

    target: str
    sources: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{'+'.join(self.sources)}>{self.target}"


@dataclass(frozen=True, kw_only=True)
class Graph:
    """A graph that is ready to run. `nodes` includes START, whose routes lead into the graph."""

    name: str
    keys: Mapping[str, Key]
    nodes: Mapping[str, Node]
    joins: Mapping[str, Join] = field(default_factory=dict)
    finally_: str | None = None
    concurrency: int = 100
    break_before: frozenset[str] = frozenset()
    break_after: frozenset[str] = frozenset()
    persistence: Literal["invocation", "thread", "none"] = "invocation"
    """As a subgraph: how long its state is kept."""
    max_steps: int | None = None
    """As a subgraph: a limit of its own, inside the run's budget."""

    @property
    def has_finally(self) -> bool:
        """Whether it, or any graph inside it, has a `finally` node."""
        inner = (node.subgraph for node in self.nodes.values())
        return bool(self.finally_) or any(graph and graph.has_finally for graph in inner)


class RunningGraph(Protocol):
    """What a task may use of the engine that runs it."""

    journal: Journal
    graph: Graph
    namespace: str
    frame: Frame
    context: Any

    @property
    def checkpoint(self) -> Checkpoint: ...

    def child(self, graph: Graph, namespace: str, *, closing: bool) -> "RunningGraph": ...

    async def run(self, update: Mapping[str, Json], carried: Values | None = None) -> Ending: ...


class Task(Scope):
    """One execution of a node: what it may read, and what it may ask of the engine."""

    def __init__(
        self,
        engine: RunningGraph,
        node: Node,
        path: str,
        arg: Json = UNSET,
        *,
        closing: bool = False,
        prefix: str = "",
    ):
        super().__init__(engine.journal, path, closing=closing, prefix=prefix)
        self.engine = engine
        self.node = node
        self.arg = arg
        """Its input from `Send` or `for_each`, or UNSET for a task that an edge started."""
        self.state = engine.frame.state
        """The state at the start of the step. Tasks share it, so it must not be changed."""
        self.carried: Values = {}
        """State of its subgraphs that must be kept for their next invocation."""
        self._subgraphs = 0

    def nested(self, prefix: str) -> "Task":
        inner = Task(
            self.engine, self.node, self.path, self.arg, closing=self.closing, prefix=prefix
        )
        inner.carried = self.carried
        return inner

    def clean(self, update: Mapping[str, Json]) -> Values:
        """Check an update, and return it as it will be stored."""
        try:
            return state.clean(self.engine.graph.keys, update, f"{self.journal.run}/{self.path}")
        except Invalid as error:
            message = f"node '{self.node.name}': {error}"
            raise GraphError(message, code="state", place=self.node.place) from None

    def preview(self, update: Values) -> Values:
        """The state with a cleaned update applied."""
        return state.preview(self.engine.graph.keys, self.state, update)

    @property
    def next_namespace(self) -> str:
        """The namespace of the next subgraph that this task runs."""
        is_first = not (self._prefix or self._subgraphs)
        return self.path if is_first else f"{self.path}~{self._prefix}{self._subgraphs}"

    async def subgraph(self, graph: Graph, update: Mapping[str, Json]) -> RunningGraph:
        """Run `graph` to its end inside this task. An error that ended it is raised here."""
        namespace = self.next_namespace
        self._subgraphs += 1
        child = self.engine.child(graph, namespace, closing=self.closing)
        key = state.SUBGRAPH + self.node.name + namespace.removeprefix(self.path)
        ending = await child.run(update, carried=self.state.get(key))
        await yield_to_loop()
        if ending.error:
            code, message, tool = structs.astuple(ending.error)
            raise (
                ToolError(code, message, tool=tool)
                if ending.outcome
                else GraphError(message, code=code)
            )
        whole = graph.persistence == "thread"
        kept = {
            name: value
            for name, value in child.frame.state.items()
            if whole or name.startswith(state.SUBGRAPH)
        }
        if kept:
            self.carried[key] = kept
        return child
