"""Takes each step through whichever programs manage the interface."""

import asyncio
import socket
from typing import Any, Protocol, TypeVar

from edged.devices import Context, ToolError
from edged_adapters.network import modem_manager, network_manager, networkd
from edged_adapters.network.dbus import system_bus
from edged_adapters.network.facts import Service
from edged_adapters.network.marks import Mark
from edged_adapters.network.modem_manager import Modem
from edged_adapters.network.settings import NetworkSettings

T = TypeVar("T")

_RADIO_OFF_FOR = 3


class Manager(Protocol):
    async def service(self) -> Service: ...

    async def renew(self) -> None: ...

    async def reconnect(self) -> None: ...

    async def reset_radio(self) -> None: ...


def has_radio(settings: NetworkSettings) -> bool:
    """networkd has no way to reset a Wi-Fi radio."""
    if settings.kind == "wifi":
        return settings.manager == "NetworkManager"
    return settings.kind == "cellular"


def polkit_actions(settings: NetworkSettings) -> list[str]:
    modem = [modem_manager.CONTROL] * (settings.kind == "cellular")
    if settings.manager == "networkd":
        return [networkd.RENEW, networkd.RECONFIGURE, *modem]
    wifi = [network_manager.SWITCH_WIFI] * (settings.kind == "wifi")
    return [network_manager.CONTROL, *wifi, *modem]


class SystemManager:
    def __init__(self, settings: NetworkSettings, context: Context):
        self._settings, self._clock = settings, context.clock
        self._radio_left_off = Mark(context.state_dir / "network.wifi-off")
        """NetworkManager keeps the radio off through a reboot, so edged must know who did it."""

    async def service(self) -> Service:
        settings = self._settings
        async with system_bus() as bus:
            if off := await self._switched_off(bus):
                return Service("switched_off", f"{off} is off in NetworkManager")
            modem = await self._modem(bus)
            if settings.kind == "cellular" and not modem:
                return self._missing("ModemManager has no modem with the port")
            device = await self._device(bus, modem)
            own = device.service() if device else self._missing(f"{settings.manager} has no")
            if not modem:
                return own._replace(has_radio=has_radio(settings))
            found = await modem.service()
            return own if own.state in ("unmanaged", "switched_off") else found

    async def renew(self) -> None:
        async with system_bus() as bus:
            await _present(await self._device(bus, await self._modem(bus)), "interface").renew()

    async def reconnect(self) -> None:
        async with system_bus() as bus:
            if self._settings.kind == "wifi" and self._radio_left_off.is_set():
                return await self._switch_radio_on(bus)  # NetworkManager then connects by itself
            modem = await self._modem(bus)
            if apn := self._settings.apn:
                await _present(modem, "modem").reconnect(apn)
            await _present(await self._device(bus, modem), "interface").reconnect()

    async def reset_radio(self) -> None:
        async with system_bus() as bus:
            if self._settings.kind == "cellular":
                return await _present(await self._modem(bus), "modem").reset()
            await asyncio.to_thread(self._radio_left_off.set)
            try:
                await network_manager.switch_wifi(bus, on=False)
            except ToolError as error:
                if not error.sent:
                    self._radio_left_off.clear()
                raise
            await self._clock.sleep(_RADIO_OFF_FOR)
            await self._switch_radio_on(bus)

    async def _switch_radio_on(self, bus: Any) -> None:
        await network_manager.switch_wifi(bus, on=True)
        self._radio_left_off.clear()

    async def _switched_off(self, bus: Any) -> str | None:
        """A switch that someone else has turned off."""
        if self._settings.manager != "NetworkManager":
            return None
        off = await network_manager.switched_off(bus, self._settings.kind)
        if "WirelessEnabled" in off and self._radio_left_off.is_set():
            off.remove("WirelessEnabled")
        elif self._settings.kind == "wifi":
            self._radio_left_off.clear()
        return next(iter(off), None)

    async def _modem(self, bus: Any) -> Modem | None:
        if self._settings.kind != "cellular":
            return None
        interface, port = self._settings.interface, self._settings.modem
        # A modem's own interface goes when the modem does. A PPP one goes at every hang-up.
        is_gone = interface not in (name for _, name in socket.if_nameindex())
        may_be_gone = is_gone and not port and not interface.startswith("ppp")
        return await Modem.find(bus, port or interface, may_be_gone=may_be_gone)

    async def _device(
        self, bus: Any, modem: Modem | None
    ) -> network_manager.Device | networkd.Device | None:
        if self._settings.manager == "networkd":
            return await networkd.Device.find(bus, self._settings.interface)
        return await network_manager.Device.find(
            bus, self._settings.interface, modem.path if modem else None
        )

    def _missing(self, text: str) -> Service:
        return Service("missing", f"{text} {self._settings.modem or self._settings.interface}")


def _present(found: T | None, what: str) -> T:
    if found is None:
        raise ToolError("absent", f"the {what} is gone", sent=False)
    return found
