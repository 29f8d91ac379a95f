"""A workflow's watch, connected to the site's devices. It holds all that is read between runs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from edged.core.data import Values
from edged.core.errors import Invalid, located
from edged.devices.device import Device
from edged.syntax import Item, comparable, parse
from edged.workflow.calls import Roles
from edged.workflow.compiler import CompiledFile
from edged.workflow.probes import PREVIOUS, Probe
from edged.workflow.trends import TREND_KEYS
from edged.workflow.watch import Condition, Hours, Schedule, Watch

T = TypeVar("T")


class BoundWatch:
    def __init__(
        self, compiled: CompiledFile, item: Item, site_inputs: Values, devices: Mapping[str, Device]
    ):
        self.written = item.plain()
        self.spec = spec = parse(item, Watch)
        if not compiled.health.checks and not spec.on:
            item.fail("'watch' needs 'health', to say what working means, or 'on'")
        with located(item.place):
            self.inputs = compiled.inputs.complete(site_inputs)
        self.checks = compiled.health.checks
        # A watch may also read any of the site's devices, such as an E-stop that has no role.
        roles = Roles({**devices, **compiled.roles.devices})
        self.triggers, self.mutes = (
            _bind(compiled, roles, spec.on, has_previous=True),
            _bind(compiled, roles, spec.mute, has_previous=False),
        )
        self.schedules: Sequence[Schedule] = _of_kind(spec.on, Schedule)
        self.repairs = not compiled.spec.only_alerts
        if self.schedules and not self.repairs:
            item.fail("a 'schedule' starts a run, so the workflow needs 'try' or 'nodes'")
        self.muted_hours: Sequence[Hours] = _of_kind(spec.mute, Hours)
        self.devices = {one.device for one in (*self.checks, *self.triggers)}
        """The devices that its health checks and triggers read."""
        changed = {key for node in compiled.graph.nodes.values() for key in node.writes}
        state = compiled.spec.state.items()
        constants = {name: key.default for name, key in state if name not in changed}
        self.names = {"inputs": self.inputs, "state": constants}
        """What its expressions see, besides each read's result."""
        for probe in (*self.checks, *self.triggers, *self.mutes):
            probe.refuse_run_state(constants)
        self._devices = devices

    def identity(self, probe: Probe) -> object:
        """Equal for two loads of a probe whose results can be compared with each other."""
        arguments = {name: one.item.plain() for name, one in probe.call.arguments.items()}
        used = [
            (name, keys, self.names[name].get(keys[0]) if keys else self.names[name])
            for part in probe.parts
            for name, keys, _ in part.references
            if name in self.names
        ]
        judged: list[object] = [probe.test and probe.test.source]
        if trend := probe.trend:
            judged += [trend.label, *(comparable(getattr(trend, key)) for key in TREND_KEYS)]
        return _source(self._devices[probe.device], probe), arguments, judged, used


def _source(device: Device, probe: Probe) -> object:
    """The host's settings change with each check that is added, and its own tools do not."""
    adapter = device.adapter
    is_fixed = adapter.has_many_resources and any(
        one.spec == probe.call.spec for one in adapter.tools()
    )
    return probe.call.tool, device.wiring if is_fixed else device.fingerprint


def _of_kind(parts: Iterable[object], kind: type[T]) -> list[T]:
    return [part for part in parts if isinstance(part, kind)]


def _bind(
    compiled: CompiledFile, roles: Roles, parts: Iterable[object], *, has_previous: bool
) -> list[Probe]:
    probes = []
    for one in _of_kind(parts, Condition):
        call = roles.bind_read(one.call, one.with_, "a watch")
        device = roles.devices[one.call.partition(".")[0]]
        if call.spec.name == "log" and device.settings.get("log_file"):
            raise Invalid(
                "a 'log_file' has no times, so it cannot trigger a watch", place=one.place
            )
        previous = {PREVIOUS: call.spec.returns} if has_previous else {}
        compiled.checker.check(one.with_.values(), elapsed=None, **previous)
        compiled.checker.check([one.when, one.says], result=call.spec.returns, **previous)
        probes.append(Probe(call, one.when, says=one.says))
    return probes
