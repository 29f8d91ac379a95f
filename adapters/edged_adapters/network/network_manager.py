"""An interface, through NetworkManager. The numbers are those of nm-dbus-interface.h."""

from dataclasses import dataclass
from typing import Any, Self

from edged_adapters.network.dbus import Properties, Remote
from edged_adapters.network.facts import Kind, Service

NAME = "org.freedesktop.NetworkManager"
CONTROL, SWITCH_WIFI = f"{NAME}.network-control", f"{NAME}.enable-disable-wifi"
"""Polkit actions."""

_ROOT = "/org/freedesktop/NetworkManager"
_UNMANAGED, _DISCONNECTED, _ACTIVATED = 10, 30, 100
_NO_SECRETS, _USER_REQUESTED = 7, 39
_SWITCHES: dict[Kind, tuple[str, ...]] = {
    "ethernet": ("NetworkingEnabled",),
    "wifi": ("NetworkingEnabled", "WirelessEnabled", "WirelessHardwareEnabled"),
    "cellular": ("NetworkingEnabled", "WwanEnabled", "WwanHardwareEnabled"),
}


async def switched_off(connection: Any, kind: Kind) -> list[str]:
    """The switches that keep this kind of link off."""
    manager = await Remote(connection, NAME).properties(_ROOT, NAME)
    return [one for one in _SWITCHES[kind] if not manager.get(one, "b")]


async def switch_wifi(connection: Any, *, on: bool) -> None:
    await Remote(connection, NAME).set(_ROOT, NAME, "WirelessEnabled", ("b", on))


@dataclass(frozen=True)
class Device:
    remote: Remote
    path: str
    properties: Properties

    @classmethod
    async def find(cls, connection: Any, interface: str, modem: str | None) -> Self | None:
        """A modem's device is named for its control port, so it is found by ModemManager's path."""
        remote = Remote(connection, NAME)
        [paths] = await remote.call(_ROOT, f"{NAME}.GetDevices", gives="ao")
        key, wanted = ("Udi", modem) if modem else ("Interface", interface)
        for path in paths:
            properties = await remote.properties(path, f"{NAME}.Device")
            if properties.get(key, "s") == wanted:
                return cls(remote, path, properties)
        return None

    def service(self) -> Service:
        state, reason = self.properties.get("StateReason", "(uu)")
        if state == _UNMANAGED:
            return Service("unmanaged", "NetworkManager does not manage it")
        if state == _ACTIVATED:
            return Service("connected")
        if (state, reason) == (_DISCONNECTED, _USER_REQUESTED):
            return Service("switched_off", "someone has disconnected it in NetworkManager")
        if reason == _NO_SECRETS:
            return Service("refused", "its password is missing or wrong")
        return Service("disconnected")

    async def renew(self) -> None:
        await self.remote.call(self.path, f"{NAME}.Device.Reapply", "a{sa{sv}}tu", {}, 0, 0)

    async def reconnect(self) -> None:
        """In one call. After `Disconnect`, a crash would leave the device off for good."""
        profile = "/"  # which lets NetworkManager choose
        if (path := self.properties.get("ActiveConnection", "o")) != "/":
            active = await self.remote.properties(path, f"{NAME}.Connection.Active")
            profile = active.get("Connection", "o")
        await self.remote.call(
            _ROOT, f"{NAME}.ActivateConnection", "ooo", profile, self.path, "/", gives="o"
        )
