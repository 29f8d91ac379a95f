"""Makes one HTTP request. It follows no redirect, and uses no proxy.

A whole HTTP client would cost an idle daemon several times the memory of h11.
"""

import asyncio

import h11

from edged.devices import ToolError, Values, shorten
from edged_adapters.host.probes.addresses import split_url
from edged_adapters.host.probes.connections import Unreachable, attempt, connect, tls_context
from edged_adapters.host.probes.files import MAX_CONTENT, find_patterns
from edged_adapters.host.probes.prober import Prober

_CHUNK = 1 << 16


async def http(
    prober: Prober,
    url: str,
    headers: dict[str, str],
    contains: str,
    lacks: str,
    insecure: bool,
    ca_file: str,
    timeout: float,
) -> Values:
    """The body is read only if there is a pattern to find, and then only its first MiB."""
    parts, client = split_url(url), h11.Connection(h11.CLIENT)
    tls = tls_context(ca_file, insecure=insecure) if parts.tls else None
    usual = {"Host": parts.authority, "User-Agent": "edged", "Accept": "*/*", "Connection": "close"}
    sent = usual | {name.title(): value for name, value in headers.items()}
    try:
        request = h11.Request(method="GET", target=parts.target, headers=list(sent.items()))
    except (h11.LocalProtocolError, UnicodeError) as error:
        raise ToolError("invalid", f"its headers cannot be sent: {error}", sent=False) from error

    async def get() -> Values:
        async with connect(prober, parts.address, tls, timeout) as (reader, writer):
            writer.write(client.send(request) + client.send(h11.EndOfMessage()))
            response, body = await _response(client, reader), bytearray()
            while (contains or lacks) and len(body) < MAX_CONTENT:
                if not isinstance(event := await _next_event(client, reader), h11.Data):
                    break
                body += event.data
        return {"status": response.status_code} | find_patterns(bytes(body), contains, lacks)

    return {"status": 0, "contains": False, "lacks": False} | await attempt(url, get, timeout)


async def _response(
    client: h11.Connection, reader: asyncio.StreamReader
) -> h11.Response | h11.InformationalResponse:
    """The final one. After a switch of protocol, as to a WebSocket, no other will come."""
    while True:
        event = await _next_event(client, reader)
        assert isinstance(event, h11.Response | h11.InformationalResponse)
        if event.status_code >= 200 or event.status_code == 101:
            return event
        await asyncio.sleep(0)  # a server may send these without end


async def _next_event(client: h11.Connection, reader: asyncio.StreamReader) -> object:
    try:
        while (event := client.next_event()) is h11.NEED_DATA:
            client.receive_data(await reader.read(_CHUNK))
    except h11.RemoteProtocolError as error:
        unread, closed = client.trailing_data
        if closed and b"HTTP".startswith(unread[:4]):
            raise Unreachable("it closed the connection without a whole reply") from error
        raise ToolError(
            "bad_reply", f"its reply is not HTTP: {shorten(str(error), 200)}"
        ) from error
    return event
