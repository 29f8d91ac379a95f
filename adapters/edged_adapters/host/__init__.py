"""The board itself as a device."""

from collections.abc import Sequence
from pathlib import Path

from edged.devices import (
    Adapter,
    BusThread,
    Context,
    Json,
    Power,
    Spec,
    Tool,
    ToolSpec,
    Values,
    read_power,
)
from edged_adapters.host import log


class HostSettings(Spec, frozen=True, kw_only=True):
    log_file: Path | None = None
    """A text log to read in place of the journal."""
    sysfs: Path = Path("/sys")


class Host(Adapter):
    Settings = HostSettings

    def __init__(self, settings: HostSettings, context: Context):
        super().__init__(settings, context)
        self._settings = settings
        self._thread = BusThread("the host's files")

    @property
    def wiring(self) -> str:
        return "host"

    def tools(self) -> Sequence[Tool]:
        flag = {"type": "boolean"}
        read_log = ToolSpec(
            name="log",
            effect="read",
            description="The latest lines of the system log that match a pattern",
            args={
                "match": {"type": "string", "maxLength": 500, "default": ""},
                "since": {"type": "string", "default": "10m"},
                "lines": {"type": "integer", "minimum": 1, "maximum": 200, "default": 20},
            },
            returns={"text": {"type": "string"}, "count": {"type": "integer"}},
        )
        power = ToolSpec(
            name="power",
            effect="read",
            description="Whether the supply is too low, on a board that can tell",
            returns=dict.fromkeys(Power.__struct_fields__, flag),
        )
        return [Tool(read_log, self._log, 10, log.Query.of), Tool(power, self._power)]

    async def close(self) -> None:
        self._thread.close()

    async def _log(self, args: Values, timeout: float) -> Json:
        query = log.Query.of(args)
        if path := self._settings.log_file:
            lines = await self._thread.run(lambda: log.from_file(path, query), timeout)
        else:
            lines = await log.from_journal(query, self.context.clock.uptime(), timeout)
        shown = [log.clip(self.context.redact(line)) for line in lines]
        return {"text": "\n".join(shown), "count": len(shown)}

    async def _power(self, _args: Values, timeout: float) -> Json:
        return await self._thread.run(lambda: read_power(self._settings.sysfs), timeout)
