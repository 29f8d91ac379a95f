"""A casebook's site, with every device simulated or played back, so that none can be real."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from edged.core.clock import Clock
from edged.core.data import Json, Values, copy
from edged.core.errors import ToolError
from edged.devices.adapter import WORLD
from edged.devices.device import Device
from edged.devices.loading import find_adapter
from edged.devices.secrets import Secrets
from edged.devices.simulation import World
from edged.evals.cases import Case, Casebook, Recorded
from edged.site.site import Site
from edged.syntax import Item, Name, keys_of, parse


def build_site(
    book: Casebook, case: Case | None, state_dir: Path, clock: Clock, world: World
) -> Site:
    keys, played_back = book.site.mapping(), bool(case and case.recorded is not None)
    devices = {
        name: _simulated(item, book.spec.simulated.get(name), played_back=played_back)
        for name, item in keys.get("devices", Item({}, book.site.place)).mapping().items()
    }
    listed = keys.get("workflows", Item({}, book.site.place))
    ours: Values = {
        "devices": devices,
        "workflows": listed.split((book.workflow,))[0],
        "state_dir": str(state_dir),
        "ros": None,
    }
    if case and case.policy:
        ours["policy"] = case.policy
    elif case and played_back and not case.interlocks and "policy" in keys:
        ours["policy"] = keys["policy"].split(("interlocks",))[1]
    site = Site.of(Item.of(keys | ours, book.site.place), clock, Secrets(), {WORLD: world})
    return replace(site, is_partial=True)


def _simulated(entry: Item, given: Item | None, *, played_back: bool) -> Item:
    keys = entry.mapping()
    if "adapter" not in keys:
        return entry  # loading it says so
    if "simulated" not in keys_of(find_adapter(parse(keys["adapter"], Name)).Settings):
        if not played_back:
            entry.fail(
                f"the {keys['adapter'].text} adapter has no simulator, so no case can use it"
            )
        return entry
    own = keys.get("simulated")
    described = given or (own if own and isinstance(own.value, dict) else Item({}, entry.place))
    return Item(keys | {"simulated": described}, entry.place)


class Playback:
    """Answers each call as a real run's was answered, at the same point among its writes.

    A read that was healthy only after a write is not healthy for a workflow that leaves it out.
    """

    def __init__(self, calls: Sequence[Recorded]):
        self._calls = calls
        self._start = 0
        self._asked: dict[int, int] = {}

    def attach(self, site: Site) -> None:
        self._site = site
        for device in site.devices.values():
            self._attach(device)

    def _attach(self, device: Device) -> None:
        async def call(tool: str, args: Values, timeout: float | None = None) -> Json:
            return self._answer(f"{device.name}.{tool}", args)

        async def nothing(*_: object, **__: object) -> None:
            pass

        vars(device).update(call=call, open=nothing, settle=nothing)

    def _writes(self, tool: str) -> bool:
        device, _, name = tool.partition(".")
        return self._site.devices[device].tools[name].spec.effect != "read"

    def _answer(self, tool: str, args: Values) -> Json:
        calls = self._calls
        end = next(
            (at for at in range(self._start, len(calls)) if self._writes(calls[at].tool)),
            len(calls),
        )
        same = [
            at for at, one in enumerate(calls[: end + 1]) if (one.tool, one.args) == (tool, args)
        ]
        if self._writes(tool):
            if end not in same:
                raise ToolError("rejected", "the recorded run made no such write at this point")
            found, self._start = calls[end], end + 1
        elif same:
            fresh = (
                at for at in same if at >= self._start and self._asked.get(at, 0) < calls[at].times
            )
            at = next(fresh, same[-1])
            found, self._asked[at] = calls[at], self._asked.get(at, 0) + 1
        else:
            raise ToolError("absent", "the recorded run had made no such read by this point")
        if found.error:
            # A record that does not say is of a run in which every failed read was a fault.
            code, at_fault = found.error["code"], found.error.get("at_fault", True)
            raise ToolError(code, found.error["message"], sent=found.doubt, at_fault=at_fault)
        return copy(found.result)
