"""Parses and checks the `config` dict of LangGraph's interface."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import msgspec
from msgspec import structs

from edged.api.layout import Layout
from edged.api.parameters import OWN_CONFIG
from edged.api.snapshots import Position
from edged.core.data import Json, Values, plain
from edged.core.errors import Invalid, suggest
from edged.core.journal import Budget, Durability, RunOptions
from edged.graph import START, Graph

_KEYS = (
    "configurable",
    "recursion_limit",
    "max_concurrency",
    "budget",
    "tags",
    "metadata",
    "callbacks",
    "run_name",
    "run_id",
)
_ARGUMENTS = ("context", "interrupt_before", "interrupt_after", "durability", "live")
_CONFIGURABLE = ("thread_id", "checkpoint_id", "checkpoint_ns", "checkpoint_map")


@dataclass(frozen=True)
class Config:
    thread: str | None
    checkpoint: Position | None
    concurrency: int | None
    budget: Values
    """Only the budget keys that the caller gave."""
    durability: Durability | None
    options: RunOptions
    """The options for a new run."""
    namespace: str = ""
    for_nodes: Values = field(default_factory=dict)
    is_a_nodes: bool = False
    """It is the config that a node was given, and has passed on."""

    @classmethod
    def parse(cls, config: Mapping[str, Json] | None, durability: Durability | None = None) -> Self:
        given = _mapping(config, "config", _KEYS)
        configurable = _configurable(given.get("configurable"))
        if is_a_nodes := bool(configurable.pop(OWN_CONFIG, False)):
            given = _without_the_runs_own(given)
            configurable.pop("checkpoint_ns", None)
        budget = _mapping(given.get("budget"), "budget", Budget.__struct_fields__)
        if (steps := given.get("recursion_limit")) is not None and (
            budget.setdefault("steps", steps) != steps
        ):
            raise Invalid("recursion_limit and budget.steps are the same thing; give one")
        wanted = {
            "budget": budget,
            "durability": "sync" if durability is None else durability,
            "tags": given.get("tags", ()),
            "metadata": plain(given.get("metadata", {})),
        }
        try:
            options = msgspec.convert(wanted, RunOptions)
        except msgspec.ValidationError as error:
            raise Invalid(str(error)) from None
        thread, checkpoint = configurable.get("thread_id"), configurable.get("checkpoint_id")
        return cls(
            None if thread is None else str(thread),
            Position.parse(checkpoint) if checkpoint else None,
            count_of(given.get("max_concurrency"), "max_concurrency"),
            budget,
            durability,
            options,
            configurable.get("checkpoint_ns") or "",
            {
                key: given[key]
                for key in given.keys() - {"budget", "run_id", "run_name"}
                if given[key] is not None
            }
            | {
                "configurable": {
                    key: one
                    for key, one in configurable.items()
                    if not key.startswith("checkpoint_")
                }
            },
            is_a_nodes,
        )

    def over(self, stored: RunOptions) -> RunOptions:
        """The options for resuming a run: the stored ones, with this config's changes."""
        return structs.replace(
            stored,
            budget=structs.replace(stored.budget, **self.budget),
            durability=self.durability or stored.durability,
        )

    def for_nodes_within(self, outer: Values) -> Values:
        """What a subgraph's nodes get: the outer graph's config, with this one's changes."""
        merged = {
            key: outer.get(key, {}) | self.for_nodes.get(key, {})
            for key in ("configurable", "metadata")
        }
        tags = list(dict.fromkeys([*outer.get("tags", ()), *self.for_nodes.get("tags", ())]))
        return outer | self.for_nodes | merged | {"tags": tags}


@dataclass(frozen=True, kw_only=True)
class Call:
    """All that `invoke` or `stream` was given, apart from the input."""

    config: Config
    context: Any = None
    interrupt_before: Sequence[str] | None = None
    interrupt_after: Sequence[str] | None = None
    live: bool = False
    streams_messages: bool = False

    @classmethod
    def of(
        cls, config: Mapping[str, Json] | None, durability: Durability | None = None, **others: Any
    ) -> Self:
        given = {key: one for key, one in others.items() if key != "streams_messages"}
        refuse_unknown(given, _ARGUMENTS, "argument")
        return cls(config=Config.parse(config, durability), **others)

    def graph_of(self, layout: Layout) -> Graph:
        """With this call's breakpoints."""
        graph, before, after = layout.graph, self.interrupt_before, self.interrupt_after
        if before is not None:
            graph = replace(graph, break_before=frozenset(nodes_named(before, layout.nodes)))
        if after is not None:
            graph = replace(graph, break_after=frozenset(nodes_named(after, layout.nodes)))
        return graph


def nodes_named(given: Sequence[str] | None, nodes: Collection[str]) -> list[str]:
    """One name, several, or `*` for all."""
    known = [name for name in nodes if name != START]
    names = known if given == "*" else [given] if isinstance(given, str) else list(given or ())
    refuse_unknown(dict.fromkeys(names), [*known, *{START} & {*names}], "node")
    return names


def count_of(value: object, name: str) -> int | None:
    if value is None or (isinstance(value, int) and value > 0):
        return value
    raise Invalid(f"{name} is a whole number from 1 up, not {value!r:.60}")


def refuse_unknown(values: Mapping[str, Json], known: Collection[str], noun: str) -> None:
    for key in values:
        if key not in known:
            raise Invalid(f"no {noun} '{key}'{suggest(str(key), known)}")


def _without_the_runs_own(given: Values) -> Values:
    """What a node's config says of its run and of itself is not for a graph that it calls."""
    about = given.get("metadata", {}).items()
    metadata = {
        key: one for key, one in about if not key.startswith("langgraph_") and key != "thread_id"
    }
    return {key: one for key, one in given.items() if key != "callbacks"} | {"metadata": metadata}


def _configurable(given: object) -> Values:
    """Check `configurable`. Programs add their own keys, so only a likely typo is an error."""
    own = [
        key
        for key in (given if isinstance(given, Mapping) else ())
        if not difflib.get_close_matches(str(key), _CONFIGURABLE, cutoff=0.8)
    ]
    return _mapping(given, "configurable", (*_CONFIGURABLE, *own))


def _mapping(given: object, name: str, known: Collection[str]) -> Values:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise Invalid(f"a {name} is a dict, not {given!r:.60}")
    refuse_unknown(given, known, name if name == "budget" else f"{name} key")
    return dict(given)
