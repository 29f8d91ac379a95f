"""Asks whether a name resolves, and whether a port or a Unix socket answers."""

import asyncio
import errno
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from edged.devices import INTERNAL, Pattern, ToolError, Values, shorten
from edged_adapters.host.probes import connections
from edged_adapters.host.probes.addresses import Address, split_address
from edged_adapters.host.probes.connections import Unreachable, attempt, resolve
from edged_adapters.host.probes.prober import Prober

MAX_REPLY = 4096

_WAIT_FOR_REFUSAL = 0.3
"""The share of the timeout for which a UDP port is given the chance to say that it is closed."""


async def dns(prober: Prober, name: str, timeout: float) -> Values:
    async def look_up() -> Values:
        return {"addresses": " ".join(sorted(await resolve(prober, name, timeout)))}

    return {"addresses": ""} | await attempt(name, look_up, timeout)


async def connect(
    prober: Prober,
    to: str,
    by: str,
    send: str,
    expect: str,
    insecure: bool,
    ca_file: str,
    timeout: float,
) -> Values:
    """Each character of `send` is one byte, and the reply is read likewise."""
    request, target = send.encode("latin-1"), to if by == "unix" else split_address(to)
    tls = connections.tls_context(ca_file, insecure=insecure) if by == "tls" else None

    reply = _Reply(prober, expect)

    async def by_stream() -> Values:
        try:
            async with connections.connect(prober, target, tls, timeout) as (reader, writer):
                writer.write(request)
                await writer.drain()
                await reply.wait(partial(reader.read, MAX_REPLY))
        except OSError as error:
            if error.errno != errno.EPROTOTYPE:
                raise
            # It is there, and of another type, as /dev/log is. A dead one is refused instead.
            if send or expect:
                raise ToolError(INTERNAL, f"{to} is not a stream socket", sent=False) from error
        return {}

    async def by_datagram() -> Values:
        assert isinstance(target, Address)
        *others, last = await resolve(prober, target.host, timeout)
        for host in others:
            with suppress(OSError):
                return await _ask(Address(host, target.port), request, reply, timeout)
        return await _ask(Address(last, target.port), request, reply, timeout)

    result = await attempt(to, by_datagram if by == "udp" else by_stream, timeout)
    if not result["reachable"]:
        reply.refuse_if_begun()
    return result


class _Reply:
    """Silence is the server's fault. A reply of another kind may just as well be the pattern's."""

    def __init__(self, prober: Prober, expect: str):
        self.pattern, self._text = Pattern(expect) if expect else None, ""
        self._redact = prober.machine.redact

    async def wait(self, read: Callable[[], Awaitable[bytes]]) -> None:
        while self.pattern and not (self._text and self.pattern.search(self._text)):
            if len(self._text) >= MAX_REPLY or not (more := await read()):
                raise Unreachable("it closed the connection without a reply")
            self._text += more.decode("latin-1")

    def refuse_if_begun(self) -> None:
        if self.pattern and self._text:
            shown = shorten(self._redact(self._text), 200)
            message = f"its reply does not match /{self.pattern.source}/: {shown!r}"
            raise ToolError("bad_reply", message)


async def _ask(to: Address, request: bytes, reply: _Reply, timeout: float) -> Values:
    """With nothing to expect, a port is taken to be open unless it is refused."""
    loop, family = asyncio.get_running_loop(), socket.AF_INET6 if ":" in to.host else socket.AF_INET
    with socket.socket(family, socket.SOCK_DGRAM) as datagrams:
        datagrams.setblocking(False)
        datagrams.connect(to)
        datagrams.send(request)
        receive = partial(loop.sock_recv, datagrams, MAX_REPLY)
        if reply.pattern:
            await reply.wait(receive)
        else:
            with suppress(TimeoutError):
                await asyncio.wait_for(receive(), timeout * _WAIT_FOR_REFUSAL)
    return {}
