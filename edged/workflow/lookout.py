"""A watch bound to a site's devices: what it reads between runs, and what it makes of that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from edged.actions import Gate
from edged.core.data import Values, as_text, shorten
from edged.core.errors import GraphError, Invalid, ToolError, located
from edged.devices.device import Device
from edged.files import Expression, Item, parse
from edged.workflow.calls import BoundCall, Roles
from edged.workflow.compiler import Unit
from edged.workflow.watch import Condition, Hours, Schedule, Watch

T = TypeVar("T")


@dataclass(frozen=True)
class _Probe:
    call: BoundCall
    test: Expression

    @property
    def device(self) -> str:
        return self.call.tool.partition(".")[0]

    async def read(
        self, gate: Gate, names: Values, elapsed: Callable[[], float] = float
    ) -> tuple[bool | None, str]:
        """Whether the test holds, or None if it could not be made, and what was seen."""
        try:
            result = await gate.peek(
                self.call.tool, lambda: self.call.args(names | {"elapsed": f"{elapsed():.3f}s"})
            )
            holds = bool(self.test(names | {"result": result}))
        except (ToolError, GraphError) as error:
            return None, f"{self.call.tool}: {error.code}: {error.message}"
        return holds, f"{self.call.tool} read {shorten(as_text(result), 500)}"


class Lookout:
    def __init__(self, unit: Unit, item: Item, site_inputs: Values, devices: Mapping[str, Device]):
        self.written = item.plain()
        self.watch = watch = parse(item, Watch)
        if not unit.health.checks and not watch.on:
            item.fail("'watch' needs 'health', to say what working means, or 'on'")
        with located(item.place):
            inputs = unit.inputs.complete(site_inputs)
        state = {name: key.default for name, key in unit.spec.state.items()}
        self._names = {"inputs": inputs, "state": state, "results": {}}
        self._health = [_Probe(*check) for check in unit.health.checks]
        # A watch may also read any of the site's devices, such as an E-stop that has no role.
        roles = Roles({**devices, **unit.roles.devices})
        self._triggers, self._mutes = _bind(unit, roles, watch.on), _bind(unit, roles, watch.mute)
        self.schedules: Sequence[Schedule] = _of_kind(watch.on, Schedule)
        self.devices = {one.device for one in self._health + self._triggers}
        """Those whose health it reports."""

    async def fault(self, gate: Gate, device: str | None = None) -> str | None:
        """What the first check that fails saw, of all or of those that read one device."""
        for probe in (one for one in self._health if device in (None, one.device)):
            passes, seen = await probe.read(gate, self._names)
            if not passes:
                return seen
        return None

    async def trigger(self, gate: Gate, elapsed: Callable[[int], float]) -> tuple[bool | None, str]:
        """Whether one fired since it was last read, or None if one cannot be read."""
        for index, probe in enumerate(self._triggers):
            fired, seen = await probe.read(gate, self._names, partial(elapsed, index))
            if fired is not False:
                return fired, seen
        return False, ""

    async def muted(self, gate: Gate, wall: float) -> str | None:
        """A mute that cannot be read mutes nothing."""
        if any(hours.hold(wall) for hours in _of_kind(self.watch.mute, Hours)):
            return "by the time of day"
        for probe in self._mutes:
            holds, seen = await probe.read(gate, self._names, lambda: self.watch.every)
            if holds:
                return f"because {seen}"
        return None


def _of_kind(parts: Iterable[object], kind: type[T]) -> list[T]:
    return [part for part in parts if isinstance(part, kind)]


def _bind(unit: Unit, roles: Roles, parts: Iterable[object]) -> list[_Probe]:
    probes = []
    for one in _of_kind(parts, Condition):
        call = roles.bind_read(one.call, one.with_, "a watch")
        device = roles.devices[one.call.partition(".")[0]]
        if call.spec.name == "log" and device.settings.get("log_file"):
            raise Invalid(
                "a 'log_file' has no times, so it cannot trigger a watch", place=one.place
            )
        unit.namespace.check(one.with_.values(), elapsed=None)
        unit.namespace.check([one.when], result=call.spec.returns)
        probes.append(_Probe(call, one.when))
    return probes
