"""Connects to a server, and tells a server that is down from a failure of edged's own."""

import asyncio
import errno
import functools
import ipaddress
import os
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, TypeAlias

from edged.devices import INTERNAL, ToolError, Values, format_duration
from edged_adapters.host import failures
from edged_adapters.host.probes.addresses import Address
from edged_adapters.host.probes.prober import Prober

if TYPE_CHECKING:
    import ssl  # only a check that uses TLS pays for OpenSSL

Stream: TypeAlias = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_EDGEDS_OWN = (
    *(errno.EACCES, errno.EPERM, errno.EMFILE, errno.ENFILE),
    *(errno.ENOMEM, errno.ENOBUFS, errno.EROFS),
)
_NEXT_ADDRESS_AFTER = 0.5
"""The share of the time left that one of several addresses gets."""


class Unreachable(Exception):
    """The server is at fault, in a way that the system has no error for."""


async def attempt(target: object, work: Callable[[], Awaitable[Values]], timeout: float) -> Values:
    """The result of `work`, with whether the target answered, and how soon."""
    began = time.monotonic()
    try:
        async with asyncio.timeout(timeout):
            result = {"reachable": True, "error": ""} | await work()
    except (OSError, Unreachable) as error:
        result = {"reachable": False, "error": describe(target, error, timeout)}
    return {"seconds": round(time.monotonic() - began, 3)} | result


def describe(target: object, error: Exception, timeout: float) -> str:
    """Why a target cannot be reached. Raises if the cause lies with edged."""
    if isinstance(error, TimeoutError):
        return f"no answer in {format_duration(timeout)}"
    if isinstance(error, socket.gaierror):
        return f"its name does not resolve: {error.strerror}"
    if type(error).__module__ == "ssl":
        raise _tls_failure(target, error) from None
    if not isinstance(error, OSError) or not error.errno:
        return str(error) or "it closed the connection"
    if error.errno in _EDGEDS_OWN:
        message = f"edged cannot connect to {target}: {os.strerror(error.errno)}"
        raise ToolError(INTERNAL, message, sent=False)
    return os.strerror(error.errno)


def _tls_failure(target: object, error: Exception) -> ToolError:
    """The server did answer, and a restart will not give it a better certificate or cipher."""
    if refusal := getattr(error, "verify_message", None):
        advice = "renew it, or give 'ca_file' or 'insecure: true'"
        message = f"the certificate of {target} is refused: {refusal}; {advice}"
    else:
        message = f"{target} does not complete TLS: {getattr(error, 'reason', None) or error}"
    return ToolError("bad_reply", message)


async def resolve(prober: Prober, host: str, timeout: float) -> list[str]:
    """On a thread of the name's own, since the loop's few would all be taken by a dead resolver."""
    try:
        return [str(ipaddress.ip_address(host))]
    except ValueError:
        look_up = functools.partial(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    found = await prober.machine.threads.run(f"the name {host}", look_up, 2 * timeout)
    return list(dict.fromkeys(str(one[4][0]) for one in found))


@asynccontextmanager
async def connect(
    prober: Prober, to: Address | str, tls: "ssl.SSLContext | None", timeout: float
) -> AsyncIterator[Stream]:
    """Connect to an address, or to the path of a Unix socket."""
    if isinstance(to, str):
        try:
            reader, writer = await asyncio.open_unix_connection(to)
        except FileNotFoundError:
            failures.refuse_hidden_path(to)
            raise
    else:
        reader, writer = await _connect_to_any(await resolve(prober, to.host, timeout), to, timeout)
    try:
        if tls and not isinstance(to, str):
            await writer.start_tls(tls, server_hostname=to.host)
        yield reader, writer
    finally:
        writer.transport.abort()


async def _connect_to_any(hosts: list[str], to: Address, timeout: float) -> Stream:
    errors = []
    for host in hosts[:-1]:
        timeout *= _NEXT_ADDRESS_AFTER
        try:
            return await asyncio.wait_for(asyncio.open_connection(host, to.port), timeout)
        except OSError as error:
            errors.append(error)
    try:
        return await asyncio.open_connection(hosts[-1], to.port)
    except OSError as error:
        # The last address is often of a family that the board does not have.
        raise next((one for one in errors if isinstance(one, ConnectionError)), error) from None


@functools.lru_cache(maxsize=8)
def tls_context(ca_file: str, *, insecure: bool) -> "ssl.SSLContext":
    import ssl

    if insecure:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context
    try:
        return ssl.create_default_context(cafile=ca_file or None)
    except OSError as error:
        raise ToolError(INTERNAL, f"cannot use {ca_file}: {error.strerror}", sent=False) from error
