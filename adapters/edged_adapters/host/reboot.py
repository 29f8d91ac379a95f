"""Asks systemd to reboot the board. The gate limits the call, and confirms it in the next boot."""

import re
from functools import partial
from pathlib import Path

from edged.devices import (
    INTERNAL,
    Context,
    Json,
    Tool,
    ToolError,
    ToolSpec,
    Values,
    mounts,
    shorten,
)
from edged_adapters.host import failures
from edged_adapters.host.machine import Machine
from edged_adapters.host.simulator import SimulatedMachine

REBOOT = ToolSpec(
    name="reboot", effect="unrepeatable", description="Reboot the board", returns={}, reboots=True
)

_TIMEOUT = 300
"""Units that are stopped before edged may take 90 seconds each."""
_MAY_BE_UNDER_WAY = re.compile(
    r"Connection (timed out|reset|terminated)|is not connected|disconnected|already in progress"
)


def tools(machine: Machine | SimulatedMachine, context: Context) -> list[Tool]:
    return [Tool(REBOOT, partial(_request, machine, context), _TIMEOUT)]


async def _request(
    machine: Machine | SimulatedMachine, context: Context, _args: Values, timeout: float
) -> Json:
    if isinstance(machine, Machine):
        _require_lasting(context.state_dir)
    status, output = await machine.run(["systemctl", "reboot"], timeout)
    if not status:
        return {}
    quoted = repr(shorten(context.redact(output.strip()), 400))
    message = f"systemctl exited with status {status}: {quoted}"
    if status < 0 or _MAY_BE_UNDER_WAY.search(output):
        raise ToolError(INTERNAL, message)
    if failures.lacked_access(output):
        advice = "install 51-edged-reboot.polkit.rules, or see `systemd-inhibit --list`"
        raise ToolError(INTERNAL, f"{message}; {advice}", sent=False)
    raise ToolError("rejected", message)


def _require_lasting(state_dir: Path) -> None:
    if kind := mounts.volatile_kind(mounts.read("self"), state_dir):
        message = (
            f"{state_dir} is on {kind}, so a reboot would erase the count of reboots; "
            "move 'state_dir' to a disk"
        )
        raise ToolError(INTERNAL, message, sent=False)
