"""A simulated uplink. Rules match `status`, `renew`, `reconnect` and `reset_radio`."""

import asyncio
from ipaddress import IPv4Address, IPv4Network
from typing import get_args

from edged.devices import INTERNAL, Expression, Json, Script, Template, ToolError, suggest
from edged_adapters.network import facts
from edged_adapters.network.facts import Address, Answer, Link, Route, Service
from edged_adapters.network.managers import has_radio
from edged_adapters.network.settings import NetworkSettings, SimulatedNetwork, Target

_SOMEWHERE = IPv4Address("192.0.2.1")
_WAY_OUT = Route(IPv4Network("0.0.0.0/0"), _SOMEWHERE)


class SimulatedUplink:
    """It stands in for the wire, the manager and the mark that data has flowed."""

    def __init__(self, settings: NetworkSettings, spec: SimulatedNetwork, script: Script):
        self._settings, self._spec, self._script = settings, spec, script

    def link(self) -> Link:
        if not self._script.present:
            return Link("absent")
        state = _one_of(self._value(self._spec.link, "up"), *get_args(facts.LinkState), "no_route")
        return Link("up") if state == "no_route" else Link(state, (_WAY_OUT,))

    async def resolve(self, name: str, link: Link, timeout: float) -> list[Address] | None:
        return [_SOMEWHERE] if link.routes and self._value(self._spec.dns, True) else None

    async def probe(self, target: Target, address: Address, timeout: float) -> Answer:
        reply = self._value(self._spec.answers, "reached")
        if isinstance(reply, dict):
            reply = reply.get(target.host, "reached")
        if _one_of(reply, *get_args(facts.Reply)) == "silent":
            await asyncio.sleep(timeout)
        return Answer(reply, f"is {reply}")

    async def answers(self, gateways: set[Address], timeout: float) -> bool | None:
        return bool(self._value(self._spec.gateway, True))

    async def service(self) -> Service:
        await self._hear("status")
        if not self._script.present:
            return Service("missing")
        state = _one_of(self._value(self._spec.service, "connected"), *get_args(facts.ServiceState))
        return Service(state, f"its service is '{state}'", has_radio(self._settings))

    async def renew(self) -> None:
        await self._hear("renew")

    async def reconnect(self) -> None:
        await self._hear("reconnect")

    async def reset_radio(self) -> None:
        await self._hear("reset_radio")

    def is_set(self) -> bool:
        return bool(self._value(self._spec.proven, True))

    def set(self) -> None:
        pass

    async def _hear(self, request: str) -> None:
        match self._script.hear(request).fail:
            case "denied":
                raise ToolError(INTERNAL, f"edged is not allowed to {request}", sent=False)
            case "rejected":
                raise ToolError("rejected", f"{self._settings.manager} refuses to {request}")
            case "timeout":
                await asyncio.Event().wait()

    def _value(self, template: Template | Expression | None, default: Json) -> Json:
        return self._script.value(template) if template else default


def _one_of(value: Json, *known: str) -> Json:
    if value not in known:
        raise ValueError(f"the simulator does not know '{value}'{suggest(str(value), known)}")
    return value
