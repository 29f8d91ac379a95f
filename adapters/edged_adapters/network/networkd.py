"""An interface, through systemd-networkd. See org.freedesktop.network1(5)."""

from dataclasses import dataclass
from typing import Any, Self

from edged_adapters.network.dbus import Refusal, Remote
from edged_adapters.network.facts import Service

NAME = "org.freedesktop.network1"
RENEW, RECONFIGURE = f"{NAME}.renew", f"{NAME}.reconfigure"
"""Polkit actions."""


@dataclass(frozen=True)
class Device:
    remote: Remote
    path: str
    state: str

    @classmethod
    async def find(cls, connection: Any, interface: str) -> Self | None:
        remote, lookup = Remote(connection, NAME), f"{NAME}.Manager.GetLinkByName"
        try:
            _, path = await remote.call(
                "/org/freedesktop/network1", lookup, "s", interface, gives="io"
            )
        except Refusal as refusal:
            if refusal.name == f"{NAME}.NoSuchLink":
                return None
            raise
        link = await remote.properties(path, f"{NAME}.Link")
        return cls(remote, path, link.get("AdministrativeState", "s"))

    def service(self) -> Service:
        if self.state == "unmanaged":
            return Service("unmanaged", "networkd does not manage it")
        return Service("connected" if self.state == "configured" else "disconnected")

    async def renew(self) -> None:
        await self.remote.call(self.path, f"{NAME}.Link.Renew")

    async def reconnect(self) -> None:
        await self.remote.call(self.path, f"{NAME}.Link.Reconfigure")
