"""The real interface, and the real network beyond it."""

import asyncio
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from edged.devices import INTERNAL, ToolError
from edged_adapters.network import names, netlink, probes
from edged_adapters.network.facts import Address, Answer, Link
from edged_adapters.network.settings import NetworkSettings, Target

_POLLS = 20
_GONE = {netlink.NUD_INCOMPLETE, netlink.NUD_FAILED}
_UNSETTLED = {netlink.NUD_STALE, netlink.NUD_DELAY, netlink.NUD_PROBE}


class KernelWire:
    def __init__(self, settings: NetworkSettings):
        self._settings, self._interface = settings, settings.interface

    def link(self) -> Link:
        with _reading_the_kernel():
            return netlink.read_link(self._interface)

    async def resolve(self, name: str, link: Link, timeout: float) -> list[Address] | None:
        if servers := self._settings.dns:
            return await names.through(self._interface, link, servers, name, timeout)
        return await names.by_system(name, timeout)

    async def probe(self, target: Target, address: Address, timeout: float) -> Answer:
        if target.scheme == "ping":
            return await probes.ping(self._interface, address, timeout)
        tls = self._tls if target.scheme in ("https", "tls") else None
        return await probes.stream(self._interface, target, address, tls, timeout)

    async def answers(self, gateways: set[Address], timeout: float) -> bool | None:
        """The probes have made the kernel ask for its neighbours, so this only reads the result."""
        for _ in range(_POLLS):
            with _reading_the_kernel():
                known = netlink.read_neighbours(self._interface)
            states = {known[one] for one in gateways & known.keys()}
            if netlink.NUD_REACHABLE in states:
                return True
            if not states & _UNSETTLED:
                return False if states & _GONE else None
            await asyncio.sleep(timeout / _POLLS)
        return True  # it has answered before, and is not yet shown to have stopped

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return probes.tls_context(self._settings.ca_file)


@contextmanager
def _reading_the_kernel() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(INTERNAL, f"cannot read netlink: {error}", sent=False) from None
