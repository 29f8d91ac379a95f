"""The kinds of node that can use a model: `decide` and `agent`."""

from collections.abc import Iterable
from functools import partial

from msgspec import structs

from edged.actions import Request
from edged.core.data import Json, Values, copy
from edged.core.errors import Invalid, Place, located
from edged.core.model import Choice
from edged.core.tools import ToolSpec
from edged.graph import Task
from edged.model.decisions import Decision
from edged.workflow import memory_tools
from edged.workflow.calls import BoundCall
from edged.workflow.cases import Cases
from edged.workflow.spec import NodeSpec
from edged.workflow.work import BuildContext, Work, WorkResult, make_call, services_of, text_of


def decide(context: BuildContext, node: NodeSpec) -> Work:
    spec = node.decide
    assert spec is not None
    calls = {
        name: context.roles.bind(one.call, one.with_, one.fill)
        for name, one in spec.choices.items()
        if one.call
    }
    decision = Decision(
        [Choice(name, one.means, one.examples) for name, one in spec.choices.items()],
        spec.min_confidence,
        {name: one.match for name, one in spec.choices.items()},
        {
            name: _spec_for_model(calls[name], one.fill, one.place)
            for name, one in spec.choices.items()
            if one.fill
        },
        topic=f"{context.workflow}.{node.name}",
    )

    async def run(task: Task, names: Values) -> WorkResult:
        services = services_of(task)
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
            return WorkResult(result, spec.unsure)
        choice = spec.choices[made.choice]
        if bound := calls.get(made.choice):
            why = text_of(choice.why, names) or choice.means
            request = Request(
                bound.tool,
                bound.args(names) | made.args,
                why=why,
                evidence=made.evidence,
                chosen_by=str(made.by),
            )
            result["call"] = await make_call(task, context, node, bound, request)
        return WorkResult(result, choice.next)

    reads = (
        spec.evidence,
        *(part for one in spec.choices.values() for part in (one.why, *one.with_.values())),
    )
    routes = {name: one.next for name, one in spec.choices.items()} | {"unsure": spec.unsure}
    return Work(run, "", reads, ("choice", "by", "confidence", "args", "call"), routes)


def _spec_for_model(bound: BoundCall, filled: Iterable[str], place: Place) -> ToolSpec:
    """A call as the model sees it: with only the arguments that it is to supply."""
    from edged.model import grammar

    offered = structs.replace(
        bound.spec, name=bound.tool, args={str(arg): bound.spec.args[arg] for arg in filled}
    )
    with located(place):
        grammar.for_calls([offered])  # refuses a schema that it cannot hold
    return offered


def agent(context: BuildContext, node: NodeSpec) -> Work:
    from edged.model import agents

    spec = node.agent
    assert spec is not None
    calls, tools = {}, []
    for name in spec.tools:
        bound = context.roles.bind(name, {}, None)
        if name.partition(".")[0] == memory_tools.ROLE:
            raise Invalid("an agent calls devices, and not the store", place=name.place)
        calls[bound.tool] = bound
        tools.append(_spec_for_model(bound, bound.spec.args, name.place))

    async def run(task: Task, names: Values) -> WorkResult:
        services, goal = services_of(task), spec.goal(names)

        async def call(tool: str, args: Values) -> Json:
            request = Request(tool, args, why=goal, chosen_by="model")
            return await make_call(task, context, node, calls[tool], request)

        offered = [tool for tool in tools if services.gate.offers(task.journal, tool.name)]
        conversation = await agents.run_agent(
            task, services.model, goal, offered, call, spec.max_calls, spec.min_confidence
        )
        result = {
            "answer": conversation.answer,
            "calls": copy(conversation.calls),
            "note": conversation.note,
        }
        return WorkResult(result, spec.unsure if conversation.answer is None else None)

    return Work(
        run,
        "agent",
        (spec.goal,),
        ("answer", "calls", "note"),
        {"finished": None, "unsure": spec.unsure},
    )
