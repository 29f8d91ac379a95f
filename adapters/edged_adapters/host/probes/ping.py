"""Pings a host."""

import icmplib

from edged.devices import INTERNAL, ToolError, Values
from edged_adapters.host.probes.connections import Unreachable, attempt, resolve
from edged_adapters.host.probes.prober import Prober


async def ping(prober: Prober, host: str, count: int, timeout: float) -> Values:
    """It stops at the first reply. A name's addresses take turns, and the tries share `timeout`."""

    async def until_answered() -> Values:
        addresses = await resolve(prober, host, timeout)
        tries = max(count, len(addresses))
        for number in range(tries):
            if seconds := await _once(addresses[number % len(addresses)], timeout / (tries + 0.5)):
                return {"seconds": round(seconds[0], 4)}
        raise Unreachable(f"no reply to {tries} ping{'s' * (tries > 1)}")

    return await attempt(host, until_answered, timeout)


async def _once(address: str, timeout: float) -> list[float]:
    """The time of the reply, if there is one. Either kind of ICMP socket will do."""
    for raw in (False, True):
        try:
            answer = await icmplib.async_ping(address, 1, timeout=timeout, privileged=raw)
        except icmplib.SocketPermissionError:
            continue
        except icmplib.ICMPLibError as error:
            if ":" in address:  # a board with no IPv6
                return []
            raise ToolError(INTERNAL, f"edged cannot ping: {error}", sent=False) from error
        return [milliseconds / 1000 for milliseconds in answer.rtts]
    message = "edged may not ping; its service needs the drop-in ping.conf"
    raise ToolError(INTERNAL, message, sent=False)
