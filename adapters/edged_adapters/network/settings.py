"""What the site file says about a network interface, and about the targets that prove it works."""

import ipaddress
import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, NamedTuple
from urllib.parse import urlsplit

from msgspec import Meta

from edged.devices import Duration, Expression, Invalid, Simulated, Spec, Template, Text
from edged_adapters.network.facts import Kind

MAX_TARGETS = 16

_PORTS = {"https": 443, "http": 80, "tls": None, "tcp": None, "ping": 0}
_INTERFACE = re.compile(r"[!-.0-9;-~]{1,15}")
_HOST_NAME = re.compile(r"(?=.{1,253}$)([\w-]{1,63}\.)*[a-z][\w-]{0,62}\.?", re.ASCII)


class TargetSpec(Spec, frozen=True, kw_only=True):
    url: str
    status: Annotated[int, Meta(ge=200, le=599)] | None = None
    content: str = ""
    """Text that the reply must hold."""


class Target(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str = "/"
    status: int | None = None
    content: str = ""

    @classmethod
    def of(cls, given: TargetSpec | str) -> "Target":
        spec = TargetSpec(url=given) if isinstance(given, str) else given
        url = urlsplit(spec.url)
        if url.scheme not in _PORTS or not url.hostname or not re.fullmatch(r"[!-~]+", spec.url):
            schemes = ", ".join(f"{one}://" for one in _PORTS)
            raise ValueError(f"a target is an ASCII URL that starts with one of {schemes}")
        if url.username is not None:
            raise ValueError("a target takes no user name or password")
        if not (_is_address(url.hostname) or _HOST_NAME.fullmatch(url.hostname)):
            raise ValueError(f"'{url.hostname}' is neither an address nor a host name")
        if (port := url.port or _PORTS[url.scheme]) is None:
            raise ValueError(f"'{spec.url}' needs a port, as in {url.scheme}://{url.hostname}:8883")
        if spec.status and url.scheme not in ("http", "https"):
            raise ValueError("'status' goes only with http:// or https://")
        if spec.content and url.scheme == "ping":
            raise ValueError("'content' does not go with ping://")
        path = (url.path or "/") + f"?{url.query}" * bool(url.query)
        return cls(url.scheme, url.hostname, port, path, spec.status, spec.content)

    @property
    def is_named(self) -> bool:
        return not _is_address(self.host)

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host + f":{self.port}" * (self.port != _PORTS[self.scheme])

    @property
    def label(self) -> str:
        """Without the path, which may hold a token."""
        return f"{self.scheme}://{self.authority}"


class SimulatedNetwork(Simulated, frozen=True, kw_only=True):
    """A simulated uplink. Each key that is left out has a healthy value."""

    link: Text | None = None
    dns: Expression | None = None
    answers: Template | None = None
    gateway: Expression | None = None
    service: Text | None = None
    proven: Expression | None = None

    def __post_init__(self) -> None:
        self.check_failures("denied", "rejected", "timeout")


class NetworkSettings(Spec, frozen=True, kw_only=True, dict=True):
    interface: str
    kind: Kind
    targets: tuple[TargetSpec | str, ...]
    manager: Literal["NetworkManager", "networkd"] = "NetworkManager"
    dns: tuple[str, ...] = ()
    """Servers to ask through the interface, in place of the board's own resolver."""
    ca_file: Path | None = None
    timeout: Duration = Duration(10)
    modem: str = ""
    """A port of the modem, if ModemManager does not list `interface` among them."""
    apn: str = ""
    simulated: SimulatedNetwork | bool = False

    def __post_init__(self) -> None:
        if not _INTERFACE.fullmatch(self.interface):
            raise ValueError(f"'{self.interface}' is not the name of an interface, such as wwan0")
        if len({one.host for one in self.parsed_targets}) < 2 or len(self.targets) > MAX_TARGETS:
            raise ValueError(
                f"'targets' needs from 2 to {MAX_TARGETS} different hosts; with one, its outage "
                "would look like the uplink's"
            )
        for server in self.dns:
            if not _is_address(server) or ipaddress.ip_address(server).is_loopback:
                raise ValueError(f"'{server}' is not the address of a DNS server on another host")
        if not 0 < self.timeout <= 25:
            raise ValueError("'timeout' must be longer than 0s, and at most 25s")
        if self.modem and self.kind != "cellular":
            raise ValueError("'modem' goes only with 'kind: cellular'")
        if bool(self.apn) != (self.kind == "cellular" and self.manager == "networkd"):
            raise ValueError("give 'apn' for a cellular link under networkd, and for no other")

    @cached_property
    def parsed_targets(self) -> list[Target]:
        targets = []
        for number, given in enumerate(self.targets, 1):
            try:
                targets.append(Target.of(given))
            except ValueError as error:
                place = self.place if isinstance(given, str) else given.place
                raise Invalid(f"target {number}: {error}", place=place) from None
        return targets


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return "%" not in host
