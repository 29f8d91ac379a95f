"""A cellular modem, through ModemManager. The numbers are those of ModemManager-enums.h."""

from dataclasses import dataclass
from typing import Any, Self

from edged.devices import INTERNAL, ToolError
from edged_adapters.network.dbus import Properties, Remote
from edged_adapters.network.facts import Service

NAME = "org.freedesktop.ModemManager1"
CONTROL = f"{NAME}.Device.Control"
"""The polkit action for a reset, and for connecting."""

_MODEM, _3GPP = f"{NAME}.Modem", f"{NAME}.Modem.Modem3gpp"
_FAILED, _LOCKED, _DISABLED, _ENABLED, _SEARCHING, _REGISTERED, _CONNECTED = -1, 2, 3, 6, 7, 8, 11
_SIM_FAULTS = {2: "there is no SIM", 3: "the SIM is unusable", 5: "the eSIM has no profile"}
_NO_DATA_ALLOWED = {
    3: "the carrier denies registration",
    6: "the carrier allows only SMS",
    7: "the carrier allows only SMS",
    8: "the carrier allows only emergency calls",
    11: "the carrier allows only restricted services",
}
_REFUSALS = {
    f"{NAME}.Error.MobileEquipment.{one}"
    for one in (
        *("IllegalUe", "IllegalMe", "OperatorDeterminedBarring", "ServiceOptionNotSubscribed"),
        *("NetworkNotAllowed", "PlmnNotAllowed", "AreaNotAllowed", "RoamingNotAllowedInArea"),
        *("PsServicesNotAllowed", "PsAndNonPsServicesNotAllowed", "PsServicesNotAllowedInPlmn"),
        *("MissingOrUnknownApn", "RequestedApnNotSupported", "ServiceOptionNotAuthorizedInPlmn"),
        *("UserAuthenticationFailed", "PdpAuthFailure"),
    )
}


@dataclass(frozen=True)
class Modem:
    remote: Remote
    path: str
    interfaces: dict[str, Any]

    @classmethod
    async def find(cls, connection: Any, port: str, *, may_be_gone: bool) -> Self | None:
        """The modem that has this port.

        If only others are listed, the port is a mistake, unless its modem `may_be_gone`.
        """
        remote = Remote(connection, NAME)
        [objects] = await remote.call(
            "/org/freedesktop/ModemManager1",
            "org.freedesktop.DBus.ObjectManager.GetManagedObjects",
            gives="a{oa{sa{sv}}}",
        )
        modems = [cls(remote, path, one) for path, one in objects.items() if _MODEM in one]
        for modem in modems:
            if port in dict(modem._own.get("Ports", "a(su)")):
                return modem
        if modems and not may_be_gone:
            ports = ", ".join(name for one in modems for name, _ in one._own.get("Ports", "a(su)"))
            message = f"no modem has the port {port}; set 'modem' to one of: {ports}"
            raise ToolError(INTERNAL, message, sent=False)
        return None

    async def service(self) -> Service:
        state = self._own.get("State", "i")
        failure = self._own.get("StateFailedReason", "u")
        registration = Properties(_3GPP, self.interfaces.get(_3GPP, {}))
        if state == _FAILED and failure in _SIM_FAULTS:
            return Service("sim", _SIM_FAULTS[failure])
        if state == _LOCKED:
            return Service("sim", "the SIM is locked, and wants its PIN or PUK")
        if denial := _NO_DATA_ALLOWED.get(registration.get("RegistrationState", "u", 0)):
            return Service("denied", denial)
        if state in (_ENABLED, _SEARCHING) and not self._own.get("SignalQuality", "(ub)")[0]:
            return Service("no_coverage", "the modem has no signal")
        if state == _CONNECTED:
            return Service("connected", "the modem is connected", has_radio=True)
        if refusal := await self._refusal():
            return Service("refused", f"the carrier refuses the connection: {refusal}")
        if state >= _REGISTERED or state == _DISABLED:
            return Service("disconnected", "the modem is not connected", has_radio=True)
        return Service("unregistered", "the modem is not registered", has_radio=True)

    async def reconnect(self, apn: str) -> None:
        if self._own.get("State", "i") > _REGISTERED:
            await self.remote.call(self.path, f"{_MODEM}.Simple.Disconnect", "o", "/")
        await self.remote.call(
            self.path, f"{_MODEM}.Simple.Connect", "a{sv}", {"apn": ("s", apn)}, gives="o"
        )

    async def reset(self) -> None:
        await self.remote.call(self.path, f"{_MODEM}.Reset")

    @property
    def _own(self) -> Properties:
        return Properties(_MODEM, self.interfaces[_MODEM])

    async def _refusal(self) -> str | None:
        for path in self._own.get("Bearers", "ao"):
            bearer = await self.remote.properties(path, f"{NAME}.Bearer")
            if (name := bearer.get("ConnectionError", "(ss)", ("", ""))[0]) in _REFUSALS:
                return str(name).rpartition(".")[2]
        return None
