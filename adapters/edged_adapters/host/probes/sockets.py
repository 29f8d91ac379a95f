"""Asks whether a name resolves, and whether a port or a Unix socket answers."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from edged.devices import Pattern, ToolError, Values, shorten
from edged_adapters.host.probes import connections
from edged_adapters.host.probes.addresses import Address, split_address
from edged_adapters.host.probes.connections import Unreachable, attempt, resolve
from edged_adapters.host.probes.prober import Prober

MAX_REPLY = 4096

_WAIT_FOR_REFUSAL = 0.3
"""The share of the timeout for which a UDP port is given the chance to say that it is closed."""
_WAIT_FOR_MORE = 1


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

    async def by_stream() -> Values:
        async with connections.connect(prober, target, tls, timeout) as (reader, writer):
            writer.write(request)
            await writer.drain()
            if expect:
                await _expect(prober, Pattern(expect), partial(reader.read, MAX_REPLY))
        return {}

    async def by_datagram() -> Values:
        assert isinstance(target, Address)
        *others, last = await resolve(prober, target.host, timeout)
        for host in others:
            with suppress(OSError):
                return await _ask(prober, Address(host, target.port), request, expect, timeout)
        return await _ask(prober, Address(last, target.port), request, expect, timeout)

    return await attempt(to, by_datagram if by == "udp" else by_stream, timeout)


async def _ask(prober: Prober, to: Address, request: bytes, expect: str, timeout: float) -> Values:
    """With nothing to expect, a port is taken to be open unless it is refused."""
    loop, family = asyncio.get_running_loop(), socket.AF_INET6 if ":" in to.host else socket.AF_INET
    with socket.socket(family, socket.SOCK_DGRAM) as datagrams:
        datagrams.setblocking(False)
        datagrams.connect(to)
        datagrams.send(request)
        receive = partial(loop.sock_recv, datagrams, MAX_REPLY)
        if expect:
            await _expect(prober, Pattern(expect), receive)
        else:
            with suppress(TimeoutError):
                await asyncio.wait_for(receive(), timeout * _WAIT_FOR_REFUSAL)
    return {}


async def _expect(prober: Prober, pattern: Pattern, read: Callable[[], Awaitable[bytes]]) -> None:
    """Silence is the server's fault. A reply of another kind may just as well be the pattern's."""
    if not (reply := (await read()).decode("latin-1")):
        raise Unreachable("it closed the connection without a reply")
    while not pattern.search(reply):
        more = b""
        with suppress(OSError):
            more = await asyncio.wait_for(read(), _WAIT_FOR_MORE)
        if not more or len(reply) >= MAX_REPLY:
            shown = shorten(prober.machine.redact(reply), 200)
            raise ToolError("bad_reply", f"its reply does not match /{pattern.source}/: {shown!r}")
        reply += more.decode("latin-1")
