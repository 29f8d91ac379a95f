"""What can be observed of an uplink."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["cellular", "wifi", "ethernet"]
Address: TypeAlias = IPv4Address | IPv6Address
LinkState: TypeAlias = Literal["up", "absent", "down", "no_carrier", "no_address"]

Reply: TypeAlias = Literal["reached", "intercepted", "accepted", "refused", "silent", "unrouted"]
"""What came of trying a target, with the most telling first.

`accepted` is a reply that anyone on the way could have given: a ping's, or a TCP handshake.
"""

ServiceState: TypeAlias = Literal[
    "connected",
    "disconnected",
    "missing",
    "unregistered",
    "refused",
    "sim",
    "denied",
    "no_coverage",
    "switched_off",
    "unmanaged",
]


class Route(NamedTuple):
    network: IPv4Network | IPv6Network
    gateway: Address | None = None


@dataclass(frozen=True)
class Link:
    """The interface, as the kernel has it."""

    state: LinkState
    routes: tuple[Route, ...] = ()
    """Those through it, from every table."""

    def route_to(self, address: Address) -> Route | None:
        matching = (one for one in self.routes if address in one.network)
        return max(matching, key=lambda one: one.network.prefixlen, default=None)


class Answer(NamedTuple):
    reply: Reply
    text: str = ""


@dataclass(frozen=True)
class Survey:
    """One look at the uplink. It stops as soon as it has found a fault, or a target."""

    link: Link
    dns: Literal["unused", "dead", "works", "works_here"] = "unused"
    """`works_here` if a server answered through this very interface."""
    answers: tuple[Answer, ...] = ()
    """One for each target that has an address, and was tried."""
    gateway: bool | None = None
    """Whether the next hop answers. None if the link has none that could show anything."""


class Service(NamedTuple):
    """What the programs that manage the interface say about it."""

    state: ServiceState
    text: str = ""
    has_radio: bool = False
    """Whether there is a radio that they can reset."""
