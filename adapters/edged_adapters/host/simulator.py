"""A simulated board. Rules match `run systemctl restart web` and `write /sys/some/file 1`.

A rule's `reply` is a program's output.
"""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import msgspec

from edged.devices import (
    INTERNAL,
    Board,
    Disk,
    Json,
    Power,
    Readings,
    Script,
    Template,
    ToolError,
    Values,
    format_duration,
)
from edged_adapters.host import log
from edged_adapters.host.machine import Space
from edged_adapters.host.programs import Finished
from edged_adapters.host.settings import SimulatedHost

_SIZE = 10**10


class SimulatedMachine:
    def __init__(self, spec: SimulatedHost, script: Script):
        self._spec, self._script = spec, script

    def board(self) -> Board:
        used = self._disk_percent()
        disk = Disk("/", used, _space(used).free // 10**6)
        readings = Readings(self._celsius(), self._power(), self._memory_percent(), (disk,))
        return Board(log=self._value(self._spec.log, ""), readings=readings)

    async def celsius(self, timeout: float) -> float | None:
        return self._celsius()

    async def power(self, timeout: float) -> Power:
        return self._power()

    async def memory(self, timeout: float) -> Space:
        return _space(self._memory_percent())

    async def disk(self, path: str, timeout: float) -> tuple[Space, Space]:
        if not self._script.present:
            raise ToolError("absent", f"{path}: No such file or directory", sent=False)
        return _space(self._disk_percent()), _space(10)

    async def log(self, query: log.Query, timeout: float) -> list[str]:
        """Whichever unit is asked about has every line but the kernel's."""
        if not self._script.present:
            raise ToolError(INTERNAL, "the journal is empty or unreadable")
        lines = self._value(self._spec.log, "").splitlines()
        lines = [one for one in lines if not (query.unit and one.startswith("kernel: "))]
        return list(filter(query.match.search, lines))[-query.lines :]

    async def read(self, path: Path, timeout: float) -> str:
        if not self._script.present or str(path) not in self._spec.files:
            raise ToolError("absent", f"{path}: No such file or directory", sent=False)
        return str(self._script.value(self._spec.files[str(path)]))

    async def write(self, path: Path, text: str, timeout: float) -> None:
        if not self._script.present:
            raise ToolError("absent", f"{path}: No such file or directory", sent=False)
        if self._script.hear(f"write {path} {text.strip()}").fail:
            raise ToolError("bad_reply", f"{path} did not take it")

    def probe(self, tool: str, args: Values) -> Values:
        """What differs from a healthy result. The template also sees the call's `args`."""
        given = self._spec.probes.get(tool)
        found = given(self._script.world.state | {"args": args}) if given else {}
        if isinstance(found, str):
            raise ToolError(found, f"{tool} failed", sent=False)
        return dict(found)

    async def run(
        self, arguments: Sequence[str], timeout: float, *, may_fork: bool = False
    ) -> Finished:
        if not self._script.present:
            raise ToolError("absent", f"cannot run {arguments[0]}", sent=False)
        if list(arguments[:2]) == ["systemctl", "show"]:
            state, *more = self._value(self._spec.units.get(arguments[-1]), "active").split(" ")
            result = "exit-code" if state == "failed" else "success"
            shown = ["LoadState=loaded", f"ActiveState={state}", f"Result={result}", *more]
            return Finished(0, "\n".join(shown))
        reaction = self._script.hear(" ".join(["run", *arguments]))
        if reaction.fail == "timeout":
            await asyncio.sleep(timeout)
            raise ToolError(
                "timeout", f"{arguments[0]} was killed after {format_duration(timeout)}"
            )
        return Finished(int(bool(reaction.fail)), str(reaction.reply or ""))

    def _celsius(self) -> float | None:
        celsius = self._value(self._spec.celsius, 45)
        return None if celsius is None else float(celsius)

    def _power(self) -> Power:
        well = dict.fromkeys(Power.__struct_fields__, False) | {"known": True}
        return msgspec.convert(well | self._value(self._spec.power, {}), Power)

    def _memory_percent(self) -> float:
        return float(self._value(self._spec.memory_percent, 30))

    def _disk_percent(self) -> float:
        return float(self._value(self._spec.disk_percent, 30))

    def _value(self, template: Template | None, default: Json) -> Json:
        return self._script.value(template) if template else default


def _space(percent: float) -> Space:
    return Space(_SIZE, round(_SIZE * (1 - percent / 100)))
