"""Resolves a target's name, by the board's own resolver or through the interface."""

import asyncio
import socket
from collections.abc import Sequence
from ipaddress import ip_address

from edged.devices import INTERNAL, ToolError
from edged_adapters.network import sockets
from edged_adapters.network.facts import Address, Link
from edged_adapters.network.survey import gather_until

_SENDS = 2
_RECORDS = {4: "A", 6: "AAAA"}


async def by_system(name: str, timeout: float) -> list[Address] | None:
    """As any program on the board would. None if DNS does not answer."""
    try:
        async with asyncio.timeout(timeout):
            loop = asyncio.get_running_loop()
            found = await loop.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except TimeoutError:
        return None
    except OSError as error:
        if error.errno in (socket.EAI_NONAME, socket.EAI_NODATA):
            return []
        if error.errno in (socket.EAI_AGAIN, socket.EAI_FAIL):
            return None
        raise ToolError(INTERNAL, f"cannot look up {name}: {error}", sent=False) from None
    return [ip_address(one[4][0]) for one in found]


async def through(
    interface: str, link: Link, servers: Sequence[str], name: str, timeout: float
) -> list[Address] | None:
    """From the first of the servers to give an address. None if none of them answers."""
    versions = {one.network.version for one in link.routes if not one.network.is_link_local}

    async def ask(server: Address) -> list[Address] | None:
        asking = (_ask(interface, server, name, _RECORDS[one], timeout) for one in versions)
        return _merged(await asyncio.gather(*asking))

    routed = filter(link.route_to, map(ip_address, servers))
    return _merged(await gather_until(map(ask, routed), bool))


def _merged(replies: list[list[Address] | None]) -> list[Address] | None:
    if all(one is None for one in replies):
        return None
    return [address for one in replies for address in one or ()]


async def _ask(
    interface: str, server: Address, name: str, record: str, timeout: float
) -> list[Address] | None:
    import dns.exception
    import dns.message
    import dns.rcode

    loop, query = asyncio.get_running_loop(), dns.message.make_query(name, record)
    for _ in range(_SENDS):
        try:
            with sockets.bound_to(interface, server, socket.SOCK_DGRAM) as udp:
                udp.connect((str(server), 53))
                udp.send(query.to_wire())
                async with asyncio.timeout(timeout / _SENDS):
                    reply = dns.message.from_wire(await loop.sock_recv(udp, 4096))
        except OSError as error:
            sockets.raise_if_ours(error, f"ask {server} for {name}")
        except dns.exception.DNSException as error:
            raise ToolError("bad_reply", f"the reply of {server} is not DNS: {error}") from None
        else:
            if query.is_response(reply) and reply.rcode() in (
                dns.rcode.NOERROR,
                dns.rcode.NXDOMAIN,
            ):
                wanted = (one for one in reply.answer if one.rdtype == query.question[0].rdtype)
                return [ip_address(one.to_text()) for records in wanted for one in records]
    return None
