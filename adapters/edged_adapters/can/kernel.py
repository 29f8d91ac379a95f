"""A SocketCAN interface: frames through python-can, and the link's state through netlink."""

import asyncio
import errno
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

import can

from edged.devices import BusThread, ToolError
from edged_adapters.can import wire
from edged_adapters.can.wire import Filter, Frame, Link, State, Tap

_PACE = 0.01
_IFF_UP = 1


class KernelWire:
    def __init__(self, interface: str, *, fd: bool):
        self._interface, self._fd = interface, fd
        self._thread = BusThread(f"netlink for {interface}")

    def check(self) -> None:
        self._index()

    @contextmanager
    def tap(self, filters: Sequence[Filter]) -> Iterator[Tap]:
        """A socket for each call, so a busy bus costs nothing between calls."""
        try:
            bus = can.Bus(
                self._interface,
                "socketcan",
                ignore_config=True,
                fd=self._fd,
                receive_own_messages=True,
                ignore_rx_error_frames=True,
                can_filters=_for_kernel(filters),
            )
        except (OSError, can.CanError) as error:
            raise ToolError(
                "absent", f"cannot open {self._interface}: {error}", sent=False
            ) from None
        with bus:
            yield _Socket(bus, filters, self._interface, fd=self._fd)

    async def link(self, timeout: float) -> Link:
        """python-can's `bus.state` always says active on SocketCAN."""
        [link] = await self._thread.run(lambda: self._netlink("get"), timeout)
        up = bool(link["flags"] & _IFF_UP)

        def can_data(name: str) -> Any:
            return link.get_nested("IFLA_LINKINFO", "IFLA_INFO_DATA", f"IFLA_CAN_{name}")

        # A virtual interface has no controller, and so none of these.
        state = can_data("STATE") or ("ERROR_ACTIVE" if up else "STOPPED")
        errors, timing = can_data("BERR_COUNTER") or {}, can_data("BITTIMING") or {}
        return Link(
            up,
            cast(State, state.lower().replace("_", "-")),
            errors.get("txerr", 0),
            errors.get("rxerr", 0),
            can_data("RESTART_MS") or 0,
            timing.get("bitrate", 0),
        )

    async def restart(self, timeout: float) -> None:
        await self._thread.run(lambda: self._netlink("set", kind="can", can_restart=1), timeout)

    def close(self) -> None:
        self._thread.close()

    def _index(self) -> int:
        try:
            return socket.if_nametoindex(self._interface)
        except OSError:
            raise ToolError(
                "absent", f"there is no interface {self._interface}", sent=False
            ) from None

    def _netlink(self, command: str, **attributes: object) -> list[Any]:
        from pyroute2 import IPRoute, NetlinkError

        try:
            with IPRoute(groups=0) as route:
                return list(route.link(command, index=self._index(), **attributes))
        except NetlinkError as error:
            raise OSError(error.code, os.strerror(error.code)) from None


class _Socket(Tap):
    def __init__(self, bus: can.BusABC, filters: Sequence[Filter], interface: str, *, fd: bool):
        self._bus, self._filters, self._interface, self._fd = bus, filters, interface, fd
        self._early: list[Frame] = []

    async def send(self, frame: Frame, timeout: float) -> None:
        """A sent frame is only queued. The kernel hands it back once it has really gone."""
        self._bus.set_filters(_for_kernel([*self._filters, Filter(frame.id, frame.extended)]))
        # python-can's default is an extended id.
        message = can.Message(
            arbitration_id=frame.id, data=frame.data, is_extended_id=frame.extended, is_fd=self._fd
        )
        queued = False
        try:
            async with asyncio.timeout(timeout):
                while not (queued := self._queue(message)):
                    await asyncio.sleep(_PACE)
                # Some drivers report a fast reply before the end of the sending.
                while (heard := await self._next()).is_rx or heard.arbitration_id != frame.id:
                    self._early += self._wanted(heard)
        except TimeoutError:
            raise (
                wire.unacknowledged(frame, timeout) if queued else wire.queue_full(self._interface)
            ) from None

    async def receive(self) -> Frame:
        while not self._early:
            self._early += self._wanted(await self._next())
        return self._early.pop(0)

    def _queue(self, message: can.Message) -> bool:
        """ENOBUFS ignores any timeout, and on a healthy bus it means only a burst."""
        try:
            self._bus.send(message, timeout=0)
        except can.CanOperationError as error:
            if error.error_code in (errno.ENOBUFS, None):
                return False
            if error.error_code == errno.ENETDOWN:
                raise wire.link_down(self._interface) from None
            raise ToolError("absent", f"{self._interface}: {error}", sent=False) from None
        return True

    def _wanted(self, message: can.Message) -> list[Frame]:
        frame = Frame(message.arbitration_id, bytes(message.data), message.is_extended_id)
        return [frame] * any(one.passes(frame) for one in self._filters)

    async def _next(self) -> can.Message:
        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(self._bus.fileno(), readable.set)
        try:
            while True:
                await readable.wait()
                readable.clear()
                if message := self._bus.recv(0):
                    return message
        except can.CanOperationError as error:
            raise ToolError("absent", f"{self._interface}: {error}") from None
        finally:
            loop.remove_reader(self._bus.fileno())


def _for_kernel(filters: Sequence[Filter]) -> list[Any]:
    """To python-can, no filter means every frame, so an id that no frame has stands for none."""
    return [
        {"can_id": one.id, "can_mask": one.mask, "extended": one.extended}
        for one in filters or [Filter(wire.MAX_EXTENDED_ID)]
    ]
