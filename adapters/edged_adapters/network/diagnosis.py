"""Names an uplink's fault, and the steps that may cure it. Both are pure functions."""

from typing import Literal, NamedTuple, TypeAlias

from edged_adapters.network.facts import Kind, Service, ServiceState, Survey

Fault: TypeAlias = Literal[
    "none",
    "absent",
    "down",
    "no_carrier",
    "no_address",
    "no_route",
    "dns",
    "silent",
    "upstream",
    "far_end",
    "portal",
]

_GENTLE = ("renew", "reconnect")
_ALL = (*_GENTLE, "reset_radio", "supply", "reboot")

_FOR_FAULT: dict[Fault, tuple[str, ...]] = {
    "absent": _ALL[1:],
    "down": _ALL[1:],
    # These two are most often the fault of the switch, the access point or the DHCP server.
    "no_carrier": _ALL[1:-1],
    "no_address": _ALL[:-1],
    "no_route": _GENTLE,
    "dns": _GENTLE,
    "silent": _ALL,
}
_FOR_SERVICE: dict[ServiceState, tuple[str, ...]] = {
    "connected": _ALL,
    "disconnected": _ALL[1:],
    "missing": _ALL[2:],
    "unregistered": _ALL[2:-1],
    "refused": ("reconnect",),
}
_OF_THE_LINK = {
    "absent": "the interface does not exist",
    "down": "the interface is down",
    "no_carrier": "the interface has no carrier",
    "no_address": "the interface has no address",
}


class Finding(NamedTuple):
    fault: Fault
    text: str


def find_fault(survey: Survey) -> Finding:
    if survey.link.state != "up":
        return Finding(survey.link.state, _OF_THE_LINK[survey.link.state])
    replies = {one.reply for one in survey.answers}
    said = "; ".join(one.text for one in survey.answers)
    if "intercepted" in replies and "reached" not in replies:
        return Finding("portal", f"something else answers in place of the targets: {said}")
    if replies & {"reached", "accepted"}:
        if survey.dns == "dead":
            return Finding("dns", f"data flows, but DNS does not answer: {said}")
        return Finding("none", said)
    has_way_out = any(one.gateway or not one.network.prefixlen for one in survey.link.routes)
    if replies == {"unrouted"} or not (replies or has_way_out):
        return Finding("no_route", "no route to a target goes through the interface")
    if "refused" in replies:
        return Finding("far_end", f"packets get through, but no target works: {said}")
    if not replies and survey.dns != "dead":
        return Finding("far_end", "DNS knows none of the targets' names")
    said = said or "DNS does not answer"
    if survey.gateway and not replies:
        return Finding("dns", f"the gateway answers, but {said}")
    if survey.gateway or survey.dns == "works_here":
        near = "the gateway" if survey.gateway else "DNS"
        return Finding("upstream", f"{near} answers, so the fault lies beyond it: {said}")
    return Finding("silent", f"nothing comes back: {said}")


def steps_for(kind: Kind, fault: Fault, service: Service, *, proven: bool) -> list[str]:
    """The steps that may help, with the gentlest first.

    Until data has once flowed (`proven`), the fault may be a mistake in the site file.
    """
    steps = set(_FOR_FAULT.get(fault, ())) & set(_FOR_SERVICE.get(service.state, ()))
    if not proven:
        steps &= set(_GENTLE)
    if not service.has_radio:
        steps.discard("reset_radio")
    if kind == "cellular" and fault == "silent":  # the lease is the modem's own, and is sound
        steps.discard("renew")
    if kind == "ethernet" and fault == "no_carrier":
        steps.discard("reconnect")
    return [one for one in _ALL if one in steps]
