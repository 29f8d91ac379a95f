"""Random graphs, which can be built with edged's classes or with LangGraph's."""

import operator
import random
from dataclasses import dataclass, field
from typing import Annotated, TypedDict

import pydantic


def higher(old, new):
    return max(old, new)


def union(old, new):
    return old + [item for item in new if item not in old]


class State(TypedDict):
    log: Annotated[list, operator.add]
    total: Annotated[int, operator.add]
    peak: Annotated[int, higher]
    seen: Annotated[list, union]
    facts: Annotated[dict, operator.or_]
    last: str


@dataclass
class DataState:
    log: Annotated[list, operator.add]
    total: Annotated[int, operator.add]
    peak: Annotated[int, higher]
    seen: Annotated[list, union]
    facts: Annotated[dict, operator.or_]
    last: str = ""


class ModelState(pydantic.BaseModel):
    log: Annotated[list, operator.add]
    total: Annotated[int, operator.add]
    peak: Annotated[int, higher]
    seen: Annotated[list, union]
    facts: Annotated[dict, operator.or_]
    last: str = ""


class Private(TypedDict):
    log: Annotated[list, operator.add]
    total: Annotated[int, operator.add]
    notes: Annotated[list, operator.add]


@dataclass
class Context:
    gain: int


FLAGS = ("deferred", "fails", "commands", "private", "parameters")


@dataclass
class NodePlan:
    name: str
    writes: list
    interrupts: int = 0
    subgraph: "Plan | None" = None
    edges: list = field(default_factory=list)
    branch: list = field(default_factory=list)
    """Alternatives, each a list of targets."""
    back: str | None = None
    sends: str | None = None
    goto: str | None = None
    flags: tuple = ()
    """Some of `FLAGS`."""


@dataclass
class Plan:
    entry: NodePlan
    nodes: list
    joins: list
    schema: type = State

    def features(self):
        found = {"join"} if self.joins else set()
        found |= {self.schema.__name__} - {"State"}
        found |= {"conditional entry"} if self.entry.branch or self.entry.sends else set()
        for node in [self.entry, *self.nodes]:
            found |= set(node.flags)
            found |= {
                name
                for name in ("interrupts", "subgraph", "branch", "back", "sends", "goto")
                if getattr(node, name)
            }
            found |= {"fan-out"} if len(node.edges) > 1 else set()
            found |= node.subgraph.features() if node.subgraph else set()
        return found


LOOP_WHILE_SHORTER_THAN = 12


def plan(seed):
    return _plan(random.Random(seed), "", depth=0)


def _plan(rng, prefix, depth):
    names = [
        prefix + letter for letter in rng.sample("abcdefgh", rng.randint(2, 4 if depth else 7))
    ]
    entry, nodes = NodePlan("__start__", []), []
    for name in names:
        writes = [key for key in ("total", "peak", "seen", "facts") if rng.random() < 0.4]
        node = NodePlan(name, writes + ["last"] * (rng.random() < 0.08))
        if depth < 2 and rng.random() < 0.12:
            node.subgraph = _plan(rng, f"{name}_", depth + 1)
        elif rng.random() < 0.15:
            node.interrupts = rng.choice([1, 1, 2])
        if not node.subgraph:
            node.flags = tuple(flag for flag in FLAGS if rng.random() < 0.07)
        nodes.append(node)

    joins = []
    for index, node in enumerate(nodes):  # each gets a way in, from the entry or an earlier node
        source, way = rng.choice([entry, *nodes[:index]]), rng.random()
        if way < 0.2 and index >= 2:
            joins.append((rng.sample(names[:index], 2), node.name))
        elif way < 0.35 and not source.sends:
            source.sends = node.name
        elif way < 0.45 and source is not entry and not source.goto and not source.subgraph:
            source.goto = node.name
        elif way < 0.65:
            others = [*names[index:], "__end__"]
            source.branch += [[node.name], [node.name, rng.choice(others)], [rng.choice(others)]]
        else:
            source.edges.append(node.name)
    for index, node in enumerate(nodes):
        if not node.subgraph and rng.random() < 0.15:
            node.back = rng.choice(names[: index + 1])
        if names[index + 1 :] and rng.random() < 0.2 and names[-1] not in node.edges:
            node.edges.append(names[-1])
    return Plan(entry, nodes, joins, rng.choice([State, State, DataState, ModelState]))


def build(plan, lib, **compiling):
    """`lib` has StateGraph, Send, Command and interrupt."""
    graph = lib.StateGraph(plan.schema, context_schema=Context)
    for node in plan.nodes:
        action = build(node.subgraph, lib) if node.subgraph else _action(node, lib)
        graph.add_node(
            node.name,
            action,
            destinations=(node.goto,) if node.goto else None,
            defer="deferred" in node.flags,
            input_schema=Private if "private" in node.flags else None,
            error_handler=_recover if "fails" in node.flags else None,
        )
    for node in [plan.entry, *plan.nodes]:
        for target in node.edges:
            graph.add_edge(node.name, target)
        if node is plan.entry and (node.branch or node.sends):
            graph.set_conditional_entry_point(_router(node, lib))
        elif node.branch or node.back or node.sends:
            graph.add_conditional_edges(node.name, _router(node, lib))
    for sources, target in plan.joins:
        graph.add_edge(sources, target)
    return graph.compile(**compiling)


def _recover(state):
    return {"log": [f"recovered at {len(dict_of(state)['log'])}"]}


def dict_of(state):
    return state if isinstance(state, dict) else vars(state)


def _action(node, lib):
    def act(state, config, runtime):
        size = len((state := dict_of(state))["log"])
        if "fails" in node.flags and size % 2:
            raise ValueError(node.name)
        answers = [
            lib.interrupt(f"{node.name}@{size}.{state['total']}#{at}")
            for at in range(node.interrupts)
        ]
        values = {
            "total": size % 5 + 1,
            "peak": size * 7 % 11,
            "seen": [size % 3],
            "facts": {f"k{size % 2}": node.name},
            "last": node.name,
        }
        update = {"log": [f"{node.name} saw {size}, {state['total']}, {answers}"]}
        update |= {key: values[key] for key in node.writes}
        if "parameters" in node.flags:
            update["log"] += [repr(runtime.context), config["configurable"].get("unit")]
        if "private" in node.flags:
            update["notes"] = [len(state.get("notes", ()))]
        if "commands" in node.flags:
            return [
                lib.Command(update=update, goto=node.goto or ()),
                lib.Command(update={"log": ["too"]}),
            ]
        return lib.Command(update=update, goto=node.goto) if node.goto else update

    return act


def _router(node, lib):
    def route(state):
        size = len((state := dict_of(state))["log"])
        targets = (
            list(node.branch[(size + state["total"]) % len(node.branch)]) if node.branch else []
        )
        if node.back and size < LOOP_WHILE_SHORTER_THAN:
            targets.append(node.back)
        if node.sends:
            targets += [
                lib.Send(node.sends, {"log": ["sent"] * at, "total": at})
                for at in range((size + 2) % 4)
            ]
        return targets

    return route
