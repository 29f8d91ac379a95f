"""Sockets that use one interface only, and which of their errors are the network's."""

import errno
import socket

from edged.devices import INTERNAL, ToolError
from edged_adapters.network.facts import Address

_OF_THE_NETWORK = {
    *(errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ETIMEDOUT),
    *(errno.ENODEV, errno.ENXIO, errno.ENONET, errno.EADDRNOTAVAIL, errno.ENOBUFS),
}


def bound_to(interface: str, address: Address, kind: socket.SocketKind) -> socket.socket:
    made = socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6, kind)
    try:
        bind(made, interface)
    except BaseException:
        made.close()
        raise
    made.setblocking(False)
    return made


def bind(made: socket.socket, interface: str) -> None:
    try:
        made.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, interface.encode())
    except PermissionError:
        message = f"cannot bind a socket to {interface}: before Linux 5.7, that takes CAP_NET_RAW"
        raise ToolError(INTERNAL, message, sent=False) from None


def raise_if_ours(error: OSError, doing: str) -> None:
    """An error that the network cannot have caused says nothing about the network."""
    if not isinstance(error, TimeoutError | ConnectionError) and error.errno not in _OF_THE_NETWORK:
        raise ToolError(INTERNAL, f"cannot {doing}: {error}", sent=False) from None
