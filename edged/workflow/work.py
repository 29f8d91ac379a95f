"""What building a node takes and gives, and helpers that the kinds of node share."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from edged.actions import Request
from edged.core import entries as e
from edged.core.data import Json, Values
from edged.graph import Graph, Task
from edged.syntax import Fields, Name, Template, Text
from edged.workflow import memory_tools
from edged.workflow.calls import BoundCall, Roles
from edged.workflow.health import Health
from edged.workflow.names import HasReferences, KnownKeys
from edged.workflow.services import Services
from edged.workflow.spec import NodeSpec, Routes


@dataclass(frozen=True)
class Subgraph:
    """Another workflow, compiled to run inside a `graph` node."""

    graph: Graph
    inputs: Fields
    health: Health
    writes: bool


@dataclass(frozen=True)
class BuildContext:
    """What building a node needs from the workflow that it is in."""

    workflow: str
    """The workflow's name."""
    roles: Roles
    health: Health
    root_health: Health
    """The health check of the outermost workflow, which is the one that the run is to repair."""
    load_subgraph: Callable[[Name, Mapping[str, Name], Mapping[str, Template]], Subgraph]
    """Takes a `graph` node's `graph`, `devices` and `with`."""


@dataclass(frozen=True)
class WorkResult:
    """What a node's work returns."""

    result: Json = None
    routes: Routes | None = None
    """Where to go, if not to the node's `next`."""


@dataclass(frozen=True)
class Work:
    """The part of a node that depends on its kind, such as making a call."""

    run: Callable[[Task, Values], Awaitable[WorkResult]]
    detail: str = ""
    reads: tuple[HasReferences | None, ...] = ()
    """The templates that it evaluates."""
    result: KnownKeys = ()
    """The keys of its result."""
    routes: Mapping[str, Routes | None] = field(default_factory=lambda: {"": None})
    """Its routes, by label. None stands for the node's `next`."""
    subgraph: Graph | None = None


def services_of(task: Task) -> Services:
    services: Services = task.engine.context
    return services


async def make_call(
    task: Task, context: BuildContext, node: NodeSpec, call: BoundCall, request: Request
) -> Json:
    services = services_of(task)
    if call.tool.startswith(memory_tools.ROLE + "."):
        return await memory_tools.call(task, services.memory, call.spec, request.args)
    health = context.root_health
    recheck = partial(health.halt_unless_failing, task, services.gate) if health.checks else None
    request = replace(
        request,
        timeout=node.timeout,
        handles_doubt=bool(node.on_doubt),
        recheck=recheck,
        ask_after_blind_call=True,
    )
    try:
        return await services.gate.call(task, request)
    finally:
        if call.spec.effect != "read" and _has_begun_a_write(task):
            health.histories.clear(task.journal)


def _has_begun_a_write(task: Task) -> bool:
    """False if it was refused, or still waits for approval."""
    slots = task.journal.progress.task(task.path).slots.values()
    return any(isinstance(entry, e.Intent) for slot in slots for entry in slot)


def text_of(template: Text | None, names: Values) -> str:
    return template(names) if template else ""
