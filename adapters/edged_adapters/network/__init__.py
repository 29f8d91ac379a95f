"""A network interface as a device: whether data flows through it, and the steps to restore it."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import get_args

from edged.devices import (
    INTERNAL,
    Adapter,
    Context,
    Json,
    Tool,
    ToolError,
    ToolSpec,
    Values,
    format_duration,
)
from edged_adapters.network import dbus, managers
from edged_adapters.network.diagnosis import Fault, Finding, find_fault, steps_for
from edged_adapters.network.facts import Service
from edged_adapters.network.kernel import KernelWire
from edged_adapters.network.marks import Mark
from edged_adapters.network.settings import NetworkSettings, SimulatedNetwork
from edged_adapters.network.simulator import SimulatedUplink
from edged_adapters.network.survey import STAGES, Surveyor, Wire

_FINDING = {
    "flows": {"type": "boolean"},
    "fault": {"enum": list(get_args(Fault))},
    "detail": {"type": "string"},
}
CHECK = ToolSpec(
    name="check",
    effect="read",
    description="Test whether data flows through the interface",
    returns=_FINDING,
)
DIAGNOSE = ToolSpec(
    name="diagnose",
    effect="read",
    description="Find why no data flows, and which steps may help",
    returns=_FINDING | {"interface": {"type": "string"}, "steps": {"type": "array"}},
)
RENEW = ToolSpec(
    name="renew", effect="idempotent", description="Renew the interface's address", returns={}
)
RECONNECT = ToolSpec(
    name="reconnect", effect="idempotent", description="Connect the interface afresh", returns={}
)
RESET_RADIO = ToolSpec(
    name="reset_radio", effect="unrepeatable", description="Reset the radio", returns={}
)

_UNPROVEN = "data has never flowed to these targets, so check the site file"


class Network(Adapter):
    Settings = NetworkSettings

    def __init__(self, settings: NetworkSettings, context: Context):
        super().__init__(settings, context)
        self._settings = settings
        identity = repr([settings.interface, settings.parsed_targets, settings.dns]).encode()
        name = f"network.flowed-{hashlib.sha256(identity).hexdigest()[:16]}"
        self._proven: Mark | SimulatedUplink = Mark(context.state_dir / name)
        self._manager: managers.Manager = managers.SystemManager(settings, context)
        wire: Wire = KernelWire(settings)
        if spec := SimulatedNetwork.of(settings.simulated):
            self.simulated = True
            simulator = SimulatedUplink(settings, spec, context.script(spec))
            wire = self._manager = self._proven = simulator
        self._surveyor = Surveyor(settings, wire)

    @property
    def wiring(self) -> str:
        return f"network:{self._settings.interface}"

    def tools(self) -> Sequence[Tool]:
        manager, wait = self._manager, self._settings.timeout
        return [
            Tool(CHECK, self._check, STAGES * wait),
            Tool(DIAGNOSE, self._diagnose, STAGES * wait + max(wait, 10)),
            Tool(RENEW, partial(_step, manager.renew), 30),
            Tool(RECONNECT, partial(_step, manager.reconnect), 60),
            Tool(RESET_RADIO, partial(_step, self._reset_radio), 60),
        ]

    def paths(self) -> Sequence[Path]:
        return [self._settings.ca_file] if self._settings.ca_file else []

    def polkit_actions(self) -> Mapping[str, str]:
        return dict.fromkeys(managers.polkit_actions(self._settings), dbus.RULES)

    async def _check(self, _args: Values, timeout: float) -> Json:
        return _shown(await self._look(timeout / STAGES))

    async def _diagnose(self, _args: Values, timeout: float) -> Json:
        stage = min(self._settings.timeout, timeout / (STAGES + 1))
        finding, steps = await self._look(stage), []
        if finding.fault != "none":
            service, proven = await self._service(timeout - STAGES * stage), self._proven.is_set()
            steps = steps_for(self._settings.kind, finding.fault, service, proven=proven)
            texts = [finding.text, service.text, "" if proven else _UNPROVEN]
            finding = finding._replace(text="; ".join(filter(None, texts)))
        return _shown(finding) | {"interface": self._settings.interface, "steps": steps}

    async def _look(self, stage: float) -> Finding:
        finding = find_fault(await self._surveyor.survey(stage))
        if finding.fault == "none" and not self._proven.is_set():
            with suppress(ToolError):  # a full disk is no fault of the uplink
                await asyncio.to_thread(self._proven.set)
        return finding

    async def _service(self, timeout: float) -> Service:
        """Whatever goes wrong in asking says nothing about the uplink."""
        try:
            async with asyncio.timeout(timeout):
                return await self._manager.service()
        except TimeoutError:
            message = f"D-Bus gave no reply within {format_duration(timeout)}"
        except ToolError as error:
            message = error.message
        raise ToolError(INTERNAL, message, sent=False)

    async def _reset_radio(self) -> None:
        if not managers.has_radio(self._settings):
            message = f"{self._settings.manager} cannot reset a radio of {self._settings.interface}"
            raise ToolError("rejected", message, sent=False)
        await self._manager.reset_radio()


def _shown(finding: Finding) -> Values:
    return {"flows": finding.fault == "none", "fault": finding.fault, "detail": finding.text}


async def _step(take: Callable[[], Awaitable[None]], _args: Values, timeout: float) -> Json:
    try:
        async with asyncio.timeout(timeout):
            await take()
    except TimeoutError:
        raise ToolError("timeout", f"no reply within {format_duration(timeout)}") from None
    return {}
