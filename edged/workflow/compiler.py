"""Compiles one workflow file into a graph, with its roles bound to devices."""

from collections.abc import Callable, Mapping

from edged.core.errors import Invalid, Place, located, suggest
from edged.devices.device import Device
from edged.graph import START, Graph, Key, Node, check
from edged.syntax import Fields, Item, Name, Source, Template, parse
from edged.workflow import kinds, short_form
from edged.workflow.calls import Roles, Write, values_known_from
from edged.workflow.health import Health
from edged.workflow.history import RunHistories
from edged.workflow.joins import Joins
from edged.workflow.names import ERROR, INPUTS, RESULT, SKIPPED, NameChecker
from edged.workflow.nodes import WorkflowNode
from edged.workflow.probes import PREVIOUS, Probe
from edged.workflow.spec import NodeSpec, Routes, WorkflowSpec, parse_node
from edged.workflow.watch import Watch
from edged.workflow.work import BuildContext, Subgraph

MAX_NESTING = 10
MAX_SUBGRAPHS = 200


class CompiledFile:
    """One compiled workflow file: the outermost one, or one that a `graph` node runs."""

    def __init__(
        self,
        name: Name,
        binding: Mapping[str, Name],
        devices: Mapping[str, Device],
        find: Callable[[str], Source],
        parent: "CompiledFile | None" = None,
    ):
        self.root: CompiledFile = parent.root if parent else self
        self._ancestry: tuple[str, ...] = (*parent._ancestry, name) if parent else (name,)
        self.histories: RunHistories = parent.histories if parent else RunHistories()
        self._find = find
        self._children = 0
        with located(name.place):
            source = find(name)
        self.spec = spec = parse(source.load(), WorkflowSpec)
        self.roles: Roles = Roles(self._bind(binding, devices, name.place))
        self.inputs = Fields({key: schema.raw for key, schema in spec.inputs.items()}, "input")
        self.checker = NameChecker(spec.inputs, spec.state)
        self.health: Health = self._health()
        self.uses_period = any(one.compares or one.trend for one in self.health.checks)
        """Whether a run of it, or of a subgraph, spaces its reads as the watch does."""
        self.graph = self._compile()
        # The watch is parsed even if the site switches it off, so that a mistake in it is reported.
        self.every: float = (parse(spec.watch, Watch) if spec.watch else Watch()).every
        """The time between two samples, which a site may change."""

    def _load_subgraph(
        self, name: Name, binding: Mapping[str, Name], given: Mapping[str, Template]
    ) -> Subgraph:
        """Compile the workflow that a `graph` node names. `given` is the node's `with`."""
        if name in self._ancestry:
            raise Invalid(
                f"a workflow cannot run itself: {' -> '.join([*self._ancestry, name])}",
                place=name.place,
            )
        self.root._children += 1
        if len(self._ancestry) >= MAX_NESTING or self.root._children > MAX_SUBGRAPHS:
            raise Invalid(
                f"a workflow may hold at most {MAX_SUBGRAPHS} subgraphs, nested {MAX_NESTING} deep",
                place=name.place,
            )
        child = CompiledFile(name, binding, self.roles.devices, self._find, self)
        self.uses_period |= child.uses_period
        defaults = {
            key: one.raw["default"]
            for key, one in child.spec.inputs.items()
            if "default" in one.raw and key not in given
        }

        def in_parent_terms(write: Write) -> Write:
            return Write(
                write.tool, lambda own: write.resource(defaults | values_known_from(own, given))
            )

        self.roles.writes += map(in_parent_terms, child.roles.writes)
        return Subgraph(child.graph, child.inputs, child.health, bool(child.roles.writes))

    def _bind(
        self, binding: Mapping[str, Name], devices: Mapping[str, Device], place: Place
    ) -> dict[str, Device]:
        wanted, bound = self.spec.devices, {}
        for role, name in binding.items():
            if role not in wanted:
                raise Invalid(
                    f"'{self.spec.name}' has no role '{role}'{suggest(role, wanted)}",
                    place=name.place,
                )
            if name not in devices:
                raise Invalid(f"no device '{name}'{suggest(name, devices)}", place=name.place)
        for role, kind in wanted.items():
            if not (device := devices.get(binding.get(role, role))):
                raise Invalid(
                    f"'{self.spec.name}' needs a device for its role '{role}' ({kind}); "
                    "add one of that "
                    f"name, or bind one with 'devices: {{{role}: NAME}}'",
                    place=place,
                )
            if kind not in device.kinds:
                message = (
                    f"the role '{role}' of '{self.spec.name}' needs {kind}, "
                    f"and '{device.name}' is {' with '.join(device.kinds)}"
                )
                raise Invalid(message, place=binding[role].place if role in binding else place)
            bound[role] = device
        return bound

    def _health(self) -> Health:
        checks = []
        for one in self.spec.health:
            call = self.roles.bind_read(one.call, one.with_, "a health check")
            self.checker.check(one.with_.values())
            shape = call.spec.returns
            self.checker.check([one.ok, one.says], result=shape, **{PREVIOUS: shape})
            self.checker.check([one.value], result=shape)
            trend = one if one.value else None
            checks.append(Probe(call, one.ok, one.unreadable == "failing", one.says, trend))
        return Health(checks, lambda: self.root.every, self.histories)

    def _compile(self) -> Graph:
        spec = self.spec
        items = short_form.expand(spec.try_, spec.place) if spec.try_ else spec.nodes
        if spec.only_alerts:
            items = short_form.only_check(spec.place, has_health=bool(spec.health))
        nodes = {name: parse_node(name, item) for name, item in items.items()}
        for name in filter(
            None, [spec.finally_, *(source for node in nodes.values() for source in node.join)]
        ):
            if name not in nodes:
                raise Invalid(f"no node '{name}'{suggest(name, nodes)}", place=name.place)
        start = spec.start or parse(Item.of(short_form.START, spec.place), Routes)
        everything = {START: NodeSpec(next=start, place=spec.place)} | nodes
        joins = Joins(nodes)
        context = BuildContext(
            spec.name, self.roles, self.health, self.root.health, self._load_subgraph
        )

        def build(name: str, node: NodeSpec) -> Node:
            work = kinds.BUILDERS[node.kind](context, node)
            return WorkflowNode(name, node, work, spec, self.checker, joins).build()

        built = {name: build(name, node) for name, node in everything.items()}
        self.checker.finish()

        keys = {name: Key(key.reduce, key.default, key.schema) for name, key in spec.state.items()}
        keys |= {INPUTS: Key(), ERROR: Key(last_wins=True), SKIPPED: Key("append")}
        keys |= {
            RESULT + name: Key("gather" if node.for_each else "replace")
            for name, node in nodes.items()
        }
        graph = Graph(
            name=spec.name,
            keys=keys,
            nodes=built,
            joins=joins.by_name(),
            finally_=spec.finally_ and str(spec.finally_),
            concurrency=spec.concurrency,
        )
        check(graph)
        return graph
