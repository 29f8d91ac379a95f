"""Pings a host."""

import asyncio

import icmplib

from edged.devices import INTERNAL, ToolError, Values
from edged_adapters.host.probes.connections import Unreachable, attempt, resolve
from edged_adapters.host.probes.prober import Prober


async def ping(prober: Prober, host: str, count: int, timeout: float) -> Values:
    """It stops at the first reply, however late. A name's addresses take turns."""

    async def until_answered() -> Values:
        addresses = await resolve(prober, host, timeout)
        tries = max(count, len(addresses))
        interval = min(1, timeout / 2 / tries)

        async def one(number: int) -> list[float]:
            await asyncio.sleep(number * interval)
            return await _once(addresses[number % len(addresses)], timeout)

        pings = [asyncio.create_task(one(number)) for number in range(tries)]
        try:
            for finished in asyncio.as_completed(pings):
                if seconds := await finished:
                    return {"seconds": round(seconds[0], 4)}
        finally:
            for task in pings:
                task.cancel()
            await asyncio.gather(*pings, return_exceptions=True)
        raise Unreachable("it cannot be reached")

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
