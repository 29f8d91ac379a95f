"""The keys of a workflow file."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from msgspec import Meta, field, structs

from edged.core.data import Json, Values
from edged.core.entries import Outcome
from edged.core.errors import DeviceError, GraphError, Place
from edged.core.journal import Budget, Durability
from edged.model.decisions import MIN_CONFIDENCE
from edged.syntax import (
    Duration,
    Expression,
    Item,
    Name,
    Pattern,
    Schema,
    Spec,
    Template,
    Text,
    Verdict,
    Version,
    check_keys,
    keys_of,
    parse,
    seconds,
)
from edged.workflow.trends import Trend

Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Reducer = Literal["replace", "append", "add", "merge", "messages"]
GateError = Literal["invalid", "denied", "limited", "interlocked", "declined", "expired"]

_EMPTY: dict[str, Json] = {"append": [], "add": 0, "merge": {}, "messages": []}


class DurationTemplate(Template):
    """A duration, or a template that gives one. A number from a template is seconds."""

    @classmethod
    def parse(cls, item: Item) -> Self:
        duration = cls(item)
        if duration.constant:
            seconds(item.string())
        return duration

    def seconds(self, names: Values) -> float:
        value = self(names)
        try:
            return seconds(f"{max(value, 0):f}s" if type(value) in (int, float) else str(value))
        except ValueError as error:
            raise GraphError(str(error), code="expression", place=self.item.place) from None


class Route(Spec, frozen=True, kw_only=True):
    to: tuple[Name, ...]
    when: Expression | None = None


@dataclass(frozen=True)
class Routes:
    """Where to go: a name, a list of names, or a list of `{when, to}` whose first match wins."""

    routes: tuple[Route, ...]

    @classmethod
    def parse(cls, item: Item) -> Self:
        entries = item.value if isinstance(item.value, list) else [item]
        if any(isinstance(entry.value, dict) for entry in entries):
            routes = parse(item, tuple[Route, ...])
        else:
            routes = (Route(to=parse(item, tuple[Name, ...]), place=item.place),)
        for route in routes:
            here = Item(None, route.place)
            if not route.to:
                here.fail("expected the name of a node, found nothing")
            if route is routes[-1] and route.when:
                here.fail("the last route must have no 'when', so that one route always applies")
            if route is not routes[-1] and not route.when:
                here.fail("this route has no 'when', so those after it are never taken")
        return cls(routes)

    def choose(self, names: Values) -> tuple[Name, ...]:
        return next(route.to for route in self.routes if not route.when or route.when(names))


class Handler(Spec, frozen=True, kw_only=True):
    """A node's `on_error` or `on_doubt`."""

    next: Routes
    set: dict[str, Template] = {}
    only: tuple[Literal[DeviceError, GateError, "internal"], ...] = ()
    """The error codes that it handles. If empty, it handles all."""


class Retry(Spec, frozen=True, kw_only=True):
    attempts: Annotated[int, Meta(ge=1, le=1000)] = 3
    """The number of attempts in all, including the first."""
    delay: Duration = Duration(1)
    backoff: Annotated[float, Meta(ge=1, le=100)] = 2
    max_delay: Duration = Duration(3600)
    on: tuple[Literal[DeviceError, "internal"], ...] = (
        "timeout",
        "absent",
        "owned",
        "bad_reply",
        "internal",
    )


class ChoiceSpec(Spec, frozen=True, kw_only=True):
    means: str
    match: tuple[Pattern, ...] = ()
    examples: tuple[str, ...] = ()
    call: Name | None = None
    with_: dict[str, Template] = field(name="with", default_factory=dict)
    fill: tuple[Name, ...] = ()
    why: Text | None = None
    next: Routes | None = None

    def __post_init__(self) -> None:
        if not self.call and (self.with_ or self.fill or self.why):
            raise ValueError("'with', 'fill' and 'why' go with a 'call'")


class Decide(Spec, frozen=True, kw_only=True):
    evidence: Text
    choices: dict[str, ChoiceSpec]
    unsure: Routes
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = MIN_CONFIDENCE

    def __post_init__(self) -> None:
        if not 1 <= len(self.choices) <= 50:
            raise ValueError("a decision has from 1 to 50 choices")
        if "unsure" in self.choices:
            raise ValueError("'unsure' goes beside 'choices', not inside it")


class Agent(Spec, frozen=True, kw_only=True):
    goal: Text
    tools: tuple[Name, ...]
    unsure: Routes
    max_calls: Annotated[int, Meta(ge=1, le=100)] = 5
    min_confidence: Annotated[float, Meta(ge=0, le=1)] | None = None


class Ask(Spec, frozen=True, kw_only=True):
    question: Text
    schema: Schema | None = None


class NodeSpec(Spec, frozen=True, kw_only=True):
    name: str = field(name="_name", default="")
    """Its key under `nodes`."""

    call: Name | None = None
    decide: Decide | None = None
    agent: Agent | None = None
    verify: DurationTemplate | None = None
    ask: Ask | Text | None = None
    wait: DurationTemplate | None = None
    graph: Name | None = None
    end: Outcome | None = None

    description: str = ""
    set: dict[str, Template] = {}
    emit: Template | None = None
    next: Routes | None = None
    for_each: Template | None = None
    concurrency: Positive | None = None
    join: tuple[Name, ...] = ()

    with_: dict[str, Template] = field(name="with", default_factory=dict)
    why: Text | None = None
    retry: Retry | int | None = None
    timeout: Duration | None = None
    on_error: Routes | Handler | None = None
    on_doubt: Routes | Handler | None = None
    every: Duration | None = None
    else_: Routes | None = field(name="else", default=None)
    devices: dict[str, Name] = {}
    persist: Literal["invocation", "thread", "none"] = "invocation"
    reason: Text | None = None
    output: Template | None = None

    @property
    def kind(self) -> str:
        return next((kind for kind in KINDS if getattr(self, kind) is not None), "")


_FAILURE = ("retry", "timeout", "on_error", "on_doubt")
KINDS = {
    "call": ("with", "why", *_FAILURE),
    "decide": _FAILURE,
    "agent": ("timeout", "on_error", "on_doubt"),
    "verify": ("every", "else"),
    "ask": ("timeout", "on_error"),
    "wait": (),
    "graph": ("with", "devices", "persist", "on_error"),
    "end": ("reason", "output"),
}
_ANY_NODE = ("description", "set", "emit", "next", "for_each", "concurrency", "join")
_NODE_NAME = re.compile(r"(?!__)\w[\w-]*")


def parse_node(name: str, item: Item) -> NodeSpec:
    if not _NODE_NAME.fullmatch(name):
        item.fail(f"'{name}' cannot name a node; use letters, digits, _ and -")
    check_keys(item, keys_of(NodeSpec))
    given = item.mapping()
    kinds = [kind for kind in KINDS if kind in given]
    if len(kinds) > 1:
        item.fail(f"a node does one thing, and '{name}' has both '{kinds[0]}' and '{kinds[1]}'")
    for key, value in given.items():
        if key in kinds and value.value is None:
            value.fail(f"'{key}' has no value")
        if key not in (*kinds, *_ANY_NODE, *(KINDS[kinds[0]] if kinds else ())):
            accepting = " or ".join(f"'{kind}'" for kind, keys in KINDS.items() if key in keys)
            value.fail(f"'{key}' goes only on a node with {accepting}")
    node = structs.replace(parse(item, NodeSpec), name=name)
    if node.end and (node.next or node.for_each):
        item.fail(f"'{name}' is an end, so it takes no 'next' or 'for_each'")
    if node.verify and not node.else_:
        item.fail(f"'{name}' needs an 'else': where to go if the health check does not pass")
    if isinstance(node.retry, int) and not 1 <= node.retry <= 1000:
        given["retry"].fail("'retry' is the number of attempts in all, from 1 to 1,000")
    return node


class _Reduce(Spec, frozen=True, kw_only=True):
    reduce: Reducer = "replace"


@dataclass(frozen=True)
class StateKey:
    schema: Schema
    reduce: Reducer
    default: Json
    place: Place

    @classmethod
    def parse(cls, item: Item) -> Self:
        if not isinstance(item.value, dict):
            item.fail(
                f"expected a schema such as {{type: integer, default: 0}}, found {item.describe()}"
            )
        own, rest = item.split(("reduce",))
        reduce = parse(own, _Reduce).reduce
        schema = Schema.parse(rest)
        if "default" not in schema.raw and reduce not in _EMPTY:
            item.fail("a state key needs a 'default'")
        default = schema.raw.get("default", _EMPTY.get(reduce))
        empty = _EMPTY.get(reduce)
        if (
            empty is not None
            and default is not None
            and not isinstance(default, int | float if reduce == "add" else type(empty))
        ):
            item.fail(f"'reduce: {reduce}' does not fit a default of {default!r}")
        return cls(schema, reduce, default, item.place)


class Check(Trend, frozen=True, kw_only=True):
    call: Name
    ok: Verdict | None = None
    with_: dict[str, Template] = field(name="with", default_factory=dict)
    unreadable: Literal["unknown", "failing"] = "unknown"
    """What a reply that cannot be read counts as."""
    says: Text | None = None
    """The cause to give when `ok` is false or, with no `ok`, when a trend fails."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.ok or self.value):
            raise ValueError("'ok' is missing; a check needs it, or else 'value' and a trend")


class BudgetSpec(Spec, frozen=True, kw_only=True):
    steps: Positive = Budget().steps
    tool_calls: Count = Budget().tool_calls
    model_calls: Count = Budget().model_calls
    tokens: Count = Budget().tokens
    time: Duration | None = None

    def budget(self) -> Budget:
        return Budget(
            self.steps,
            self.tool_calls,
            self.model_calls,
            self.tokens,
            self.time and float(self.time),
        )


class WorkflowSpec(Spec, frozen=True, kw_only=True):
    version: Version
    name: str
    description: str = ""
    devices: dict[str, Name] = {}
    inputs: dict[str, Schema] = {}
    state: dict[str, StateKey] = {}
    output: Schema | None = None
    health: tuple[Check, ...] = ()
    watch: Item | None = None
    budget: BudgetSpec = BudgetSpec()
    durability: Durability = "sync"
    concurrency: Positive = 100
    start: Routes | None = None
    nodes: dict[str, Item] = {}
    finally_: Name | None = field(name="finally", default=None)
    try_: tuple[Item, ...] = field(name="try", default=())

    def __post_init__(self) -> None:
        if self.try_ and (self.nodes or self.start or self.finally_):
            raise ValueError("a workflow has either 'try', or 'start' and 'nodes', but not both")
        if self.only_alerts and not (self.health or self.watch):
            raise ValueError(
                "a workflow needs 'start' and 'nodes', or else 'try'; "
                "one that only alerts needs 'health' or 'watch'"
            )
        if not (self.only_alerts or self.try_ or (self.nodes and self.start)):
            raise ValueError("a workflow needs 'start' and 'nodes', or else 'try'")
        if self.try_ and not self.health:
            raise ValueError("'try' needs 'health', to say what working means")

    @property
    def only_alerts(self) -> bool:
        """Whether it has no steps, so that its watch opens incidents and starts no run."""
        return not (self.try_ or self.nodes or self.start or self.finally_)
