"""A loaded workflow, and the stored definition from which it can be loaded again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import msgspec
from msgspec import Struct, structs

from edged.actions import Request
from edged.core import entries as e
from edged.core.data import Values, as_text
from edged.core.errors import Place, located
from edged.core.journal import Budget, Durability
from edged.core.progress import Frame
from edged.core.tools import Claim
from edged.devices.device import Device, find_tool
from edged.graph import START, Graph, Key, Node, Step, Task
from edged.syntax import Fields, Item, Name, Source, parse
from edged.workflow import do
from edged.workflow.bound_watch import BoundWatch
from edged.workflow.calls import Write
from edged.workflow.compiler import CompiledFile
from edged.workflow.health import Health
from edged.workflow.names import INPUTS, SKIPPED
from edged.workflow.services import Services
from edged.workflow.watch import overridden


class Definition(Struct, frozen=True, omit_defaults=True):
    """What is stored with a run, so that editing a file does not affect a run that has begun."""

    graph: str = ""
    devices: dict[str, str] = {}
    sources: dict[str, Source] = {}
    tool: str = ""
    """The tool, for a run of `edged call`."""
    is_do: bool = msgspec.field(default=False, name="errand")
    """For a run of `edged do`."""
    every: float = 0
    """The time between the watch's samples, if a health check uses `previous` or a trend."""


@dataclass(frozen=True, kw_only=True)
class Workflow:
    name: str
    graph: Graph
    definition: str
    inputs: Fields
    writes: Sequence[Write]
    devices: frozenset[str]
    description: str = ""
    site_inputs: Values = field(default_factory=dict)
    health: Health = field(default_factory=Health)
    budget: Budget = field(default_factory=Budget)
    durability: Durability = "sync"
    watch: BoundWatch | None = None
    input_errors: tuple[str, ...] = ()

    @classmethod
    def load(
        cls,
        name: str,
        graph: Name,
        binding: Mapping[str, Name],
        devices: Mapping[str, Device],
        find: Callable[[str], Source],
        inputs: Mapping[str, Item] = {},
        watch: Item | None = None,
        every: float = 0,
    ) -> Self:
        sources: dict[str, Source] = {}

        def find_and_keep(wanted: str) -> Source:
            return sources.get(wanted) or sources.setdefault(str(wanted), find(wanted))

        compiled = CompiledFile(graph, binding, devices, find_and_keep)
        site_inputs = {}
        for key, item in inputs.items():
            with located(item.place):
                site_inputs[key] = compiled.inputs.check_one(key, item.plain())
        spec, watched = compiled.spec, overridden(compiled.spec.watch, watch)
        bound = {role: device.name for role, device in compiled.roles.devices.items()}
        bound_watch = BoundWatch(compiled, watched, site_inputs, devices) if watched else None
        compiled.every = every or (bound_watch.spec.every if bound_watch else compiled.every)
        every = float(compiled.every) if compiled.uses_period else 0
        return cls(
            name=name,
            graph=compiled.graph,
            definition=as_text(Definition(str(graph), bound, sources, every=every)),
            inputs=compiled.inputs,
            writes=compiled.roles.writes,
            devices=frozenset(bound.values()),
            description=spec.description,
            site_inputs=site_inputs,
            input_errors=tuple(dict.fromkeys(compiled.roles.input_errors(site_inputs))),
            health=compiled.health,
            budget=spec.budget.budget(),
            durability=spec.durability,
            watch=bound_watch,
        )

    @classmethod
    def of_call(cls, tool: str, devices: Mapping[str, Device]) -> Self:
        """A workflow of one call, so that `edged call` is approved and recorded like any run."""
        device, spec = find_tool(devices, tool)

        async def call(task: Task) -> Step:
            services: Services = task.engine.context
            why = f"{task.journal.options.by} asked for it"
            result = await services.gate.call(
                task, Request(tool, task.state[INPUTS], why=why, chosen_by="operator")
            )
            return Step(ending=e.Ending("completed", f"Called {tool}.", "done", result))

        return cls(
            name=tool,
            graph=_one_step(tool, Node(name="call", run=call)),
            definition=as_text(Definition(tool=tool)),
            inputs=Fields(spec.args, "argument"),
            writes=[Write(tool, spec.resource_of)] if spec.effect != "read" else [],
            devices=frozenset([device.name]),
        )

    @classmethod
    def of_do(cls, devices: Mapping[str, Device]) -> Self:
        """The workflow of `edged do`. It locks a device only once the model has chosen one."""
        return cls(
            name=do.NAME,
            graph=_one_step(do.NAME, Node(name=do.NAME, run=do.run)),
            definition=as_text(Definition(is_do=True)),
            inputs=Fields(do.ARGUMENTS, "argument"),
            writes=(),
            devices=frozenset(devices),
        )

    @classmethod
    def restore(cls, name: str, definition: str, devices: Mapping[str, Device]) -> Self:
        """Load a stored run's workflow as it was when the run began, on the current devices."""
        kept = msgspec.json.decode(definition, type=Definition)
        if kept.tool:
            return cls.of_call(kept.tool, devices)
        if kept.is_do:
            return cls.of_do(devices)
        place = Place(f"the stored definition of '{name}'")
        graph, binding = (
            parse(Item.of(kept.graph, place), Name),
            parse(Item.of(kept.devices, place), dict[str, Name]),
        )
        unwatched = Item(False, place)
        return cls.load(
            name,
            graph,
            binding,
            devices,
            kept.sources.__getitem__,
            watch=unwatched,
            every=kept.every,
        )

    @property
    def fingerprint(self) -> object:
        """A value that is equal for two loads that would behave the same."""
        return self.definition, self.site_inputs, self.watch and self.watch.written

    def claims(self, inputs: Values, devices: Mapping[str, Device]) -> set[Claim]:
        """What a run with these inputs must hold."""
        claims = set()
        for write in self.writes:
            device, spec = find_tool(devices, write.tool)
            resource = write.resource(inputs)
            if resource == "" and device.adapter.has_many_resources:
                resource = f"the tool {spec.name}"  # or it would hold up every other repair there
            claims.add(Claim(device.wiring, resource or ""))
        return claims

    def explain(self, ending: e.Ending, frame: Frame) -> e.Ending:
        """For a run that a call's error has ended: add what it had found and skipped by then."""
        notes = list(frame.state.get(SKIPPED, ()))
        if (checked := frame.checked) and checked.cause and not checked.unknown:
            notes.append(f"The last health check failed: {checked.cause}.")
        if not notes:
            return ending
        return structs.replace(ending, reason=" ".join([ending.reason.rstrip(".") + ".", *notes]))

    def first_update(self, inputs: Values) -> Values:
        return {INPUTS: inputs}


def _one_step(name: str, node: Node) -> Graph:
    async def begin(_task: Task) -> Step:
        return Step(goto=(node.name,))

    nodes = {START: Node(name=START, run=begin), node.name: node}
    return Graph(name=name, keys={INPUTS: Key()}, nodes=nodes)
