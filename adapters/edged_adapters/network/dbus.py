"""Calls on the system's D-Bus. Only a service's own refusal is ever the network's fault."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from edged.devices import INTERNAL, ToolError, shorten

RULES = "52-edged-network.polkit.rules"

_PROPERTIES = "org.freedesktop.DBus.Properties"
_NOT_ALLOWED = re.compile(r"AccessDenied|PermissionDenied|Unauthorized|InteractiveAuth|PolicyKit")
_NOT_RUNNING = ("ServiceUnknown", "NameHasNoOwner")


class Refusal(ToolError):
    """The service understood the call, and answered with an error of its own."""

    def __init__(self, name: str, message: str):
        super().__init__("rejected", message)
        self.name = name


@dataclass(frozen=True)
class Properties:
    interface: str
    variants: dict[str, tuple[str, Any]]

    def get(self, name: str, signature: str, default: Any = None) -> Any:
        """`default` is for a property that older versions lack."""
        found, value = self.variants.get(name, (signature, default))
        if found != signature or value is None:
            message = f"{self.interface} has no property {name} of type {signature}"
            raise ToolError(INTERNAL, message, sent=False)
        return value


@dataclass(frozen=True)
class Remote:
    """One service on an open connection."""

    connection: Any
    service: str

    async def call(
        self, path: str, member: str, takes: str = "", *args: object, gives: str = ""
    ) -> tuple[Any, ...]:
        """`member` is INTERFACE.METHOD. `takes` and `gives` are D-Bus signatures."""
        import jeepney

        interface, _, method = member.rpartition(".")
        address = jeepney.DBusAddress(path, self.service, interface)
        request = jeepney.new_method_call(address, method, takes or None, args)
        request.header.flags |= jeepney.MessageFlag.no_auto_start
        fields, serial = jeepney.HeaderFields, next(self.connection.outgoing_serial)
        try:
            await self.connection.send(request, serial=serial)
            reply = await self.connection.receive()
            while reply.header.fields.get(fields.reply_serial) != serial:
                reply = await self.connection.receive()
        except (OSError, EOFError) as error:
            raise ToolError(INTERNAL, f"D-Bus was lost during {member}: {error!r}") from None
        if name := reply.header.fields.get(fields.error_name):
            raise self._error(method, name, shorten(" ".join(map(str, reply.body)), 300))
        if (found := reply.header.fields.get(fields.signature, "")) != gives:
            raise ToolError(INTERNAL, f"{member} gave '{found}', and not '{gives}'")
        return tuple(reply.body)

    async def properties(self, path: str, interface: str) -> Properties:
        [variants] = await self.call(path, f"{_PROPERTIES}.GetAll", "s", interface, gives="a{sv}")
        return Properties(interface, variants)

    async def set(self, path: str, interface: str, name: str, variant: tuple[str, object]) -> None:
        await self.call(path, f"{_PROPERTIES}.Set", "ssv", interface, name, variant)

    def _error(self, method: str, name: str, text: str) -> ToolError:
        message = f"{self.service} answered {method} with {name}: {text}"
        if _NOT_ALLOWED.search(f"{name} {text}"):
            return ToolError(INTERNAL, f"{message}; install {RULES}", sent=False)
        if name.endswith(_NOT_RUNNING):
            advice = "start it, or correct 'manager' and 'kind' in the site file"
            return ToolError(INTERNAL, f"{self.service} is not running; {advice}", sent=False)
        if name.startswith("org.freedesktop.DBus.Error."):
            return ToolError(INTERNAL, message)
        return Refusal(name, message)


@asynccontextmanager
async def system_bus() -> AsyncIterator[Any]:
    """A connection for one tool call, so that an idle daemon holds none."""
    from jeepney.io.asyncio import open_dbus_connection

    try:
        async with asyncio.timeout(10):
            connection = await open_dbus_connection("SYSTEM")
    except (OSError, EOFError, ValueError, RuntimeError) as error:
        message = f"cannot connect to the system's D-Bus: {error!r}"
        raise ToolError(INTERNAL, message, sent=False) from None
    try:
        yield connection
    finally:
        connection.writer.close()
