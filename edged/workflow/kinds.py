"""What each kind of node does. Setting state and routing, which they share, is in `nodes`."""

import itertools
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from msgspec import structs

from edged.actions import Request
from edged.core import entries as e
from edged.core.clock import spell
from edged.core.data import Json, Values, copy, plain
from edged.core.errors import GraphError, Invalid, ToolError, located
from edged.core.model import Choice
from edged.core.tools import ToolSpec
from edged.files import Name, Text
from edged.graph import Graph, Task
from edged.model import grammar
from edged.model.decisions import Decision
from edged.workflow import memory_tools
from edged.workflow.calls import BoundCall, check_arguments
from edged.workflow.cases import Cases
from edged.workflow.names import INPUTS, Referring, Shape
from edged.workflow.services import Services
from edged.workflow.spec import Ask, NodeSpec, Routes

if TYPE_CHECKING:
    from edged.workflow.compiler import Unit

# Quick at first, and then slow enough that a long `verify` fits a small budget of calls.
_POLLS = (0.25, 0.5, 1, 2, 4)
_SLOWEST_POLL = 5


@dataclass(frozen=True)
class Done:
    result: Json = None
    routes: Routes | None = None
    """Taken in place of the node's `next`."""


@dataclass(frozen=True)
class Work:
    run: Callable[[Task, Values], Awaitable[Done]]
    detail: str = ""
    reads: tuple[Referring | None, ...] = ()
    """The templates that it evaluates."""
    result: Shape = ()
    routes: Mapping[str, Routes | None] = field(default_factory=lambda: {"": None})
    """Its ways out, by label. None stands for the node's `next`."""
    subgraph: Graph | None = None


def _services(task: Task) -> Services:
    services: Services = task.engine.context
    return services


async def _make_call(
    task: Task, unit: "Unit", node: NodeSpec, call: BoundCall, request: Request
) -> Json:
    services = _services(task)
    if call.tool.startswith(memory_tools.ROLE + "."):
        return await memory_tools.call(task, services.memory, call.spec, request.args)
    health = unit.root.health
    recheck = partial(health.halt_if_well, task, services.gate) if health.checks else None
    request = replace(
        request, timeout=node.timeout, handles_doubt=bool(node.on_doubt), recheck=recheck
    )
    return await services.gate.call(task, request)


def _text(template: Text | None, names: Values) -> str:
    return template(names) if template else ""


def nothing(_unit: "Unit", node: NodeSpec) -> Work:
    async def run(_task: Task, _names: Values) -> Done:
        return Done()

    return Work(run, node.end or "", routes={} if node.end else {"": None})


def call(unit: "Unit", node: NodeSpec) -> Work:
    assert node.call is not None
    bound = unit.roles.bind(node.call, node.with_)

    async def run(task: Task, names: Values) -> Done:
        request = Request(bound.tool, bound.args(names), why=_text(node.why, names))
        return Done(await _make_call(task, unit, node, bound, request))

    return Work(run, bound.tool, (node.why, *node.with_.values()), bound.spec.returns)


def decide(unit: "Unit", node: NodeSpec) -> Work:
    spec = node.decide
    assert spec is not None
    calls = {
        name: unit.roles.bind(one.call, one.with_, one.fill)
        for name, one in spec.choices.items()
        if one.call
    }
    decision = Decision(
        [Choice(name, one.means, one.examples) for name, one in spec.choices.items()],
        spec.min_confidence,
        {name: [pattern.regex for pattern in one.match] for name, one in spec.choices.items()},
        {name: _offer(calls[name], one.fill) for name, one in spec.choices.items() if one.fill},
        topic=f"{unit.spec.name}.{node.name}",
    )

    async def run(task: Task, names: Values) -> Done:
        services = _services(task)
        cases = partial(Cases(services.memory).of, decision.topic)
        made = await decision.make(task, services.model, spec.evidence(names), cases)
        result = {
            "choice": made.choice,
            "by": made.by,
            "confidence": made.confidence,
            "args": made.args,
            "call": None,
        }
        if made.choice is None:
            return Done(result, spec.unsure)
        choice = spec.choices[made.choice]
        if bound := calls.get(made.choice):
            why = _text(choice.why, names) or choice.means
            request = Request(
                bound.tool,
                bound.args(names) | made.args,
                why=why,
                evidence=made.evidence,
                chosen_by=str(made.by),
            )
            result["call"] = await _make_call(task, unit, node, bound, request)
        return Done(result, choice.next)

    reads = (
        spec.evidence,
        *(part for one in spec.choices.values() for part in (one.why, *one.with_.values())),
    )
    routes = {name: one.next for name, one in spec.choices.items()} | {"unsure": spec.unsure}
    return Work(run, "", reads, ("choice", "by", "confidence", "args", "call"), routes)


def _offer(bound: BoundCall, filled: Sequence[Name]) -> ToolSpec:
    """A call as the model sees it: with only the arguments that it is to supply."""
    offered = structs.replace(
        bound.spec, name=bound.tool, args={str(arg): bound.spec.args[arg] for arg in filled}
    )
    with located(filled[0].place):
        grammar.for_calls([offered])  # refuses a schema that it cannot hold
    return offered


def _due(task: Task, seconds: float) -> float:
    """The moment that lies `seconds` after this task first got here."""
    slot = task.slot()
    return float(
        (
            slot.recall("deadline") or slot.remember("deadline", task.journal.clock.now() + seconds)
        ).value
    )


def verify(unit: "Unit", node: NodeSpec) -> Work:
    span = node.verify
    assert span is not None
    if not unit.health.checks:
        raise Invalid("'verify' polls the workflow's 'health', and it has none", place=node.place)

    async def run(task: Task, names: Values) -> Done:
        clock, gate = task.journal.clock, _services(task).gate
        due = _due(task, 0 if task.journal.options.dry_run else span.seconds(names))
        pauses = (
            itertools.repeat(node.every)
            if node.every
            else itertools.chain(_POLLS, itertools.repeat(_SLOWEST_POLL))
        )
        while not (await unit.health.check(task, gate, task.engine.namespace)).ok:
            if (left := due - clock.now()) <= 0:
                return Done({"ok": False}, node.else_)
            await clock.sleep(min(left, next(pauses)))
        return Done({"ok": True})

    return Work(
        run, f"verify {span.item.text}", (span,), ("ok",), {"passes": None, "else": node.else_}
    )


def wait(_unit: "Unit", node: NodeSpec) -> Work:
    span = node.wait
    assert span is not None

    async def run(task: Task, names: Values) -> Done:
        if (seconds := span.seconds(names)) and not task.journal.options.dry_run:
            task.ask({"seconds": seconds}, "timer", seconds)
        return Done()

    return Work(run, f"wait {span.item.text}", (span,))


def ask(_unit: "Unit", node: NodeSpec) -> Work:
    assert node.ask is not None
    spec = node.ask if isinstance(node.ask, Ask) else Ask(question=node.ask)

    async def run(task: Task, names: Values) -> Done:
        question = {
            "question": spec.question(names),
            "schema": spec.schema.raw if spec.schema else {},
        }
        answered = task.ask(question, "answer", node.timeout)
        if not answered.by:
            raise ToolError(
                "expired",
                f"no one answered within {spell(node.timeout or 0)}: {question['question']}",
            )
        return Done(copy(answered.value))

    return Work(run, "ask", (spec.question,), None)


def graph(unit: "Unit", node: NodeSpec) -> Work:
    assert node.graph is not None
    child = unit.load_child(node.graph, node.devices)
    check_arguments(child.inputs, node.with_, node.graph)
    if node.persist == "none" and (child.roles.writes or child.graph.has_finally):
        # It would start again after a restart, and could then take another way to the same write.
        raise Invalid(
            f"'{node.graph}' writes or has a 'finally', so it cannot have 'persist: none'",
            place=node.place,
        )
    subgraph = replace(child.graph, persistence=node.persist)

    async def run(task: Task, names: Values) -> Done:
        try:
            inputs = child.inputs.complete(
                plain({name: one(names) for name, one in node.with_.items()})
            )
        except Invalid as error:
            raise GraphError(f"'{node.graph}': {error}", code="state", place=node.place) from None
        engine = await task.subgraph(subgraph, {INPUTS: inputs})
        ending: e.Ending | None = engine.checkpoint.ending
        assert ending is not None
        ending = await child.health.conclude(task, _services(task).gate, engine.namespace, ending)
        return Done({"outcome": ending.outcome, "reason": ending.reason, "output": ending.output})

    return Work(
        run,
        f"graph {node.graph}",
        tuple(node.with_.values()),
        ("outcome", "reason", "output"),
        subgraph=subgraph,
    )


BUILDERS: dict[str, Callable[["Unit", NodeSpec], Work]] = {
    "": nothing,
    "end": nothing,
    "call": call,
    "decide": decide,
    "verify": verify,
    "wait": wait,
    "ask": ask,
    "graph": graph,
}
