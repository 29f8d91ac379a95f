"""Tries one address of one target through the interface, and says who answered."""

import asyncio
import socket
import ssl
from pathlib import Path

from edged.devices import INTERNAL, ToolError
from edged_adapters.network import sockets
from edged_adapters.network.facts import Address, Answer
from edged_adapters.network.settings import Target

MAX_REPLY = 64 * 1024

_PINGS = 3
_NO_CHECK_TIME = 0x200000
"""OpenSSL's flag. A board that has been offline may not know the date."""
_SILENT = Answer("silent", "does not answer")


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise ToolError(INTERNAL, f"cannot use {ca_file}: {error}", sent=False) from None
    context.verify_flags |= _NO_CHECK_TIME
    return context


async def ping(interface: str, address: Address, timeout: float) -> Answer:
    import icmplib

    kind = icmplib.ICMPv4Socket if address.version == 4 else icmplib.ICMPv6Socket
    try:
        made = kind(privileged=False)
    except icmplib.ICMPLibError as error:
        message = f"cannot ping: {error}; add edged's group to the sysctl net.ipv4.ping_group_range"
        raise ToolError(INTERNAL, message, sent=False) from None
    with icmplib.AsyncSocket(made) as icmp:
        try:
            sockets.bind(icmp.sock, interface)
        except OSError as error:
            sockets.raise_if_ours(error, f"ping {address}")
            return _SILENT
        for sequence in range(_PINGS):
            request = icmplib.ICMPRequest(str(address), id=0, sequence=sequence)
            try:
                icmp.send(request)
                # Such a socket gets only its own replies, and a late one is as good as any.
                (await icmp.receive(timeout=timeout / _PINGS)).raise_for_status()
            except icmplib.ICMPLibError as error:
                if isinstance(cause := error.__context__, OSError):
                    sockets.raise_if_ours(cause, f"ping {address}")
            else:
                return Answer("accepted", "answers")
    return _SILENT


async def stream(
    interface: str, target: Target, address: Address, tls: ssl.SSLContext | None, timeout: float
) -> Answer:
    loop, connected = asyncio.get_running_loop(), False
    try:
        with sockets.bound_to(interface, address, socket.SOCK_STREAM) as tcp:
            async with asyncio.timeout(timeout):
                await loop.sock_connect(tcp, (str(address), target.port))
                connected = True
                return await _converse(tcp.dup(), target, tls)
    except ssl.SSLCertVerificationError as error:
        return Answer("intercepted", f"has a certificate that fails: {error.verify_message}")
    except ssl.SSLError as error:
        return Answer("refused", f"fails at TLS: {error.reason}")
    except OSError as error:
        sockets.raise_if_ours(error, f"connect to {target.label}")
        if connected:
            return Answer("refused", "accepts the connection, and gives no reply")
        return Answer("refused", "refuses") if isinstance(error, ConnectionError) else _SILENT


async def _converse(tcp: socket.socket, target: Target, tls: ssl.SSLContext | None) -> Answer:
    name = target.host.rstrip(".") if tls else None
    reader, writer = await asyncio.open_connection(sock=tcp, ssl=tls, server_hostname=name)
    try:
        if target.scheme in ("http", "https"):
            return await _get(reader, writer, target)
        greeting = b""
        while target.content.encode() not in greeting:
            if len(greeting) >= MAX_REPLY or not (more := await reader.read(MAX_REPLY)):
                return Answer("refused", "does not give the expected content")
            greeting += more
        return Answer("reached" if tls or target.content else "accepted", "answers")
    finally:
        writer.transport.abort()


async def _get(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, target: Target
) -> Answer:
    import h11

    http, status, body = h11.Connection(h11.CLIENT), 0, b""
    headers = [("Host", target.authority), ("User-Agent", "edged"), ("Connection", "close")]
    headers += [("Cache-Control", "no-cache")]
    writer.write(http.send(h11.Request(method="GET", target=target.path, headers=headers)))
    try:
        while not status or (target.content.encode() not in body and len(body) < MAX_REPLY):
            match http.next_event():
                case h11.NEED_DATA:
                    http.receive_data(await reader.read(MAX_REPLY))
                case h11.Response(status_code=status):
                    pass
                case h11.Data(data=data):
                    body += data
                case h11.InformationalResponse():
                    pass
                case _:
                    break
    except h11.RemoteProtocolError:
        return Answer("refused", "gives no reply that is HTTP")
    return judge_http(target, status, body)


def judge_http(target: Target, status: int, body: bytes) -> Answer:
    """Under TLS only the target can have answered. Without it, a portal or a proxy may have."""
    secure = target.scheme == "https"
    if status == target.status if target.status else secure or 200 <= status < 300:
        if target.content.encode() in body:
            return Answer("reached", "answers")
        text = "does not give the expected content"
    else:
        text = f"gives status {status}"
    is_foreign = not secure and (status < 400 or status == 511)
    return Answer("intercepted" if is_foreign else "refused", text)
