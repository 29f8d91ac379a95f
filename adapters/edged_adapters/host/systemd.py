"""systemd's units, through systemctl."""

import re
from collections.abc import Awaitable, Callable, Sequence

from edged.devices import INTERNAL, ToolError, Values
from edged_adapters.host import failures
from edged_adapters.host.programs import Finished

UNIT_NAME = re.compile(r"[\w:@][\w:@.\\-]*")

_STATES = {"state": "ActiveState", "detail": "SubState", "result": "Result", "load": "LoadState"}
_PROPERTIES = "--property=" + ",".join(
    [*_STATES.values(), "NRestarts", "ExecMainPID", "MainPID", "Job"]
)
_CANNOT_START = ("not-found", "masked", "bad-setting", "error")
_CONNECTION_LOST = re.compile(r"Connection (timed out|reset|terminated)|is not connected")


class Systemd:
    def __init__(
        self,
        run: Callable[[Sequence[str], float], Awaitable[Finished]],
        quote: Callable[[str], str],
    ):
        self._run, self._quote = run, quote

    async def state(self, unit: str, timeout: float) -> Values:
        shown = await self._show(unit, timeout)
        states = {key: shown.get(name, "") for key, name in _STATES.items()}
        restarts, job = _number(shown.get("NRestarts", "")), _number(shown.get("Job", ""))
        return states | {"restarts": restarts, "pending": bool(job)}

    async def main_pid(self, unit: str, timeout: float) -> int:
        """The main process id of the unit's latest run, even if it has ended. 0 if it never ran."""
        return _number((await self._show(unit, timeout)).get("ExecMainPID", ""))

    async def running_pid(self, unit: str, timeout: float) -> int:
        """The id of the unit's main process. 0 if the unit is not running."""
        shown = await self._show(unit, timeout)
        if not (pid := _number(shown.get("MainPID", ""))) and shown["ActiveState"] == "active":
            message = f"{unit} is active, but has no main process; name the process or its pidfile"
            raise ToolError(INTERNAL, message, sent=False)
        return pid

    async def control(self, verb: str, unit: str, timeout: float) -> None:
        """Start, stop or restart a unit. systemctl waits, so after a failure nothing is pending."""
        if verb != "stop" and (load := (await self.state(unit, timeout))["load"]) in _CANNOT_START:
            message = f"systemd cannot {verb} {unit}: its load state is {load}"
            raise ToolError("rejected", message, sent=False)
        status, output = await self._run(["systemctl", verb, unit], timeout)
        if not status:
            return
        message = f"systemctl exited with status {status}: {self._quote(output)}"
        if status < 0 or _CONNECTION_LOST.search(output):  # the job may have gone on without it
            raise ToolError(INTERNAL, message)
        if failures.lacked_access(output):
            raise ToolError(INTERNAL, f"{message}; see 50-edged.polkit.rules", sent=False)
        raise ToolError("rejected", message)

    async def _show(self, unit: str, timeout: float) -> dict[str, str]:
        """The unit's properties.

        This works for a unit in any state, so a failure is edged's own.
        """
        try:
            status, output = await self._run(["systemctl", "show", _PROPERTIES, unit], timeout)
        except ToolError as error:
            raise ToolError(INTERNAL, error.message, sent=False) from error
        shown = dict(line.partition("=")[::2] for line in output.splitlines())
        if status or not shown.get("ActiveState"):
            message = f"systemctl cannot show {unit}: {self._quote(output)}"
            raise ToolError(INTERNAL, message, sent=False)
        return shown


def _number(text: str) -> int:
    """A counter's value, or 0 if systemd leaves it out or shows it as `[not set]`."""
    return int(text) if text.isdecimal() else 0
