"""What each kind of node does. `nodes` has what they all share: setting state, and routing."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from edged.actions import Request
from edged.core import entries as e
from edged.core.clock import format_duration
from edged.core.data import Values, copy, plain
from edged.core.errors import GraphError, Invalid, ToolError
from edged.graph import Task
from edged.workflow import model_kinds
from edged.workflow.calls import check_arguments
from edged.workflow.health import halt_unknown
from edged.workflow.names import INPUTS
from edged.workflow.spec import Ask, NodeSpec
from edged.workflow.work import BuildContext, Work, WorkResult, make_call, services_of, text_of

# Quick at first, and then slow enough that a long `verify` fits a small budget of calls.
_POLLS = (0.25, 0.5, 1, 2, 4)
_SLOWEST_POLL = 5


def nothing(_context: BuildContext, node: NodeSpec) -> Work:
    async def run(_task: Task, _names: Values) -> WorkResult:
        return WorkResult()

    return Work(run, node.end or "", routes={} if node.end else {"": None})


def call(context: BuildContext, node: NodeSpec) -> Work:
    assert node.call is not None
    bound = context.roles.bind(node.call, node.with_)

    async def run(task: Task, names: Values) -> WorkResult:
        request = Request(bound.tool, bound.args(names), why=text_of(node.why, names))
        return WorkResult(await make_call(task, context, node, bound, request))

    return Work(run, bound.tool, (node.why, *node.with_.values()), bound.spec.returns)


def _deadline(task: Task, seconds: float) -> float:
    """The time `seconds` after this task first got here. It stays the same if the task reruns."""
    slot = task.slot()
    return float(
        (
            slot.recall("deadline") or slot.remember("deadline", task.journal.clock.now() + seconds)
        ).value
    )


def verify(context: BuildContext, node: NodeSpec) -> Work:
    duration = node.verify
    assert duration is not None
    if not context.health.checks:
        raise Invalid("'verify' polls the workflow's 'health', and it has none", place=node.place)

    async def run(task: Task, names: Values) -> WorkResult:
        clock, gate = task.journal.clock, services_of(task).gate
        seconds = 0 if task.journal.options.dry_run else duration.seconds(names)
        due = _deadline(task, seconds)
        check = partial(
            context.health.check, task, gate, task.engine.namespace, due if seconds else None
        )
        pauses = (
            itertools.repeat(node.every)
            if node.every
            else itertools.chain(_POLLS, itertools.repeat(_SLOWEST_POLL))
        )
        while not (checked := await check()).ok:
            if (left := due - clock.now()) > 0:
                await clock.sleep(min(left, next(pauses)))
            elif checked.unknown and not task.closing:  # a `finally` must reach its end
                halt_unknown(task, checked)
            else:
                return WorkResult({"ok": False, "cause": checked.cause}, node.else_)
        return WorkResult({"ok": True, "cause": ""})

    routes = {"passes": None, "else": node.else_}
    return Work(run, f"verify {duration.item.text}", (duration,), ("ok", "cause"), routes)


def wait(_context: BuildContext, node: NodeSpec) -> Work:
    duration = node.wait
    assert duration is not None

    async def run(task: Task, names: Values) -> WorkResult:
        if (seconds := duration.seconds(names)) and not task.journal.options.dry_run:
            task.ask({"seconds": seconds}, "timer", seconds)
        return WorkResult()

    return Work(run, f"wait {duration.item.text}", (duration,))


def ask(_context: BuildContext, node: NodeSpec) -> Work:
    assert node.ask is not None
    spec = node.ask if isinstance(node.ask, Ask) else Ask(question=node.ask)

    async def run(task: Task, names: Values) -> WorkResult:
        question = {
            "question": spec.question(names),
            "schema": spec.schema.raw if spec.schema else {},
        }
        answered = task.ask(question, "answer", node.timeout)
        if not answered.by:
            waited = format_duration(node.timeout or 0)
            raise ToolError("expired", f"no one answered within {waited}: {question['question']}")
        return WorkResult(copy(answered.value))

    return Work(run, "ask", (spec.question,), None)


def graph(context: BuildContext, node: NodeSpec) -> Work:
    assert node.graph is not None
    child = context.load_subgraph(node.graph, node.devices, node.with_)
    check_arguments(child.inputs, node.with_, node.graph)
    if node.persist == "none" and (child.writes or child.graph.has_finally):
        # It would start again after a restart, and could then take another way to the same write.
        raise Invalid(
            f"'{node.graph}' writes or has a 'finally', so it cannot have 'persist: none'",
            place=node.place,
        )
    subgraph = replace(child.graph, persistence=node.persist)

    async def run(task: Task, names: Values) -> WorkResult:
        try:
            inputs = child.inputs.complete(
                plain({name: one(names) for name, one in node.with_.items()})
            )
        except Invalid as error:
            raise GraphError(f"'{node.graph}': {error}", code="state", place=node.place) from None
        engine = await task.subgraph(subgraph, {INPUTS: inputs})
        ending: e.Ending | None = engine.checkpoint.ending
        assert ending is not None
        claimed = ending.outcome
        ending = await child.health.conclude(task, services_of(task).gate, engine.namespace, ending)
        checked = engine.frame.checked
        if claimed == "repaired" and checked and checked.unknown and not task.closing:
            halt_unknown(task, checked)
        return WorkResult(
            {"outcome": ending.outcome, "reason": ending.reason, "output": ending.output}
        )

    return Work(
        run,
        f"graph {node.graph}",
        tuple(node.with_.values()),
        ("outcome", "reason", "output"),
        subgraph=subgraph,
    )


BUILDERS: dict[str, Callable[[BuildContext, NodeSpec], Work]] = {
    "": nothing,
    "end": nothing,
    "call": call,
    "decide": model_kinds.decide,
    "agent": model_kinds.agent,
    "verify": verify,
    "wait": wait,
    "ask": ask,
    "graph": graph,
}
