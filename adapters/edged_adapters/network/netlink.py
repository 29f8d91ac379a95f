"""Reads an interface's state, routes and neighbours from the kernel. See rtnetlink(7).

pyroute2 would do this too, but it is an extra, and a watch would keep all of it in memory.
"""

import os
import socket
import struct
from collections.abc import Iterator
from ipaddress import ip_address, ip_network
from typing import Any

from edged_adapters.network.facts import Address, Link, Route

_HEADER = struct.Struct("=IHHII")
_ATTRIBUTE = struct.Struct("=HH")
_NEXT_HOP = struct.Struct("=HBBi")
_DUMP_REQUEST = 0x301
_ERROR, _DONE = 2, 3

# Each request's type, and the fields that are wanted from the start of each reply.
_LINKS = 18, struct.Struct("=4xiI4x")  # index, flags
_ADDRESSES = 22, struct.Struct("=3xBI")  # scope, index
_ROUTES = 26, struct.Struct("=BB5xB4x")  # family, prefix length, type
_NEIGHBOURS = 30, struct.Struct("=4xiH2x")  # index, state

_IFLA_IFNAME, _IFLA_PROP_LIST = 3, 52
_IFF_UP, _IFF_RUNNING = 0x1, 0x40
_RTA_DST, _RTA_OIF, _RTA_GATEWAY, _RTA_MULTIPATH = 1, 4, 5, 9
_RTN_UNICAST = 1
_RT_SCOPE_LINK = 253
_NDA_DST = 1
_ANY = {socket.AF_INET: bytes(4), socket.AF_INET6: bytes(16)}

NUD_INCOMPLETE, NUD_REACHABLE, NUD_STALE, NUD_DELAY, NUD_PROBE, NUD_FAILED = 1, 2, 4, 8, 16, 32


def read_link(interface: str) -> Link:
    index, flags = _find(interface)
    if not index:
        return Link("absent")
    if not flags & _IFF_UP:
        return Link("down")
    if not flags & _IFF_RUNNING:
        return Link("no_carrier")
    if not any(of == index and scope < _RT_SCOPE_LINK for (scope, of), _ in _dump(*_ADDRESSES)):
        return Link("no_address")
    return Link("up", tuple(_routes(index)))


def read_neighbours(interface: str) -> dict[Address, int]:
    """The state of each one, as a NUD_ constant."""
    index, _ = _find(interface)
    return {
        ip_address(attributes[_NDA_DST]): state
        for (of, state), attributes in _dump(*_NEIGHBOURS)
        if of == index and len(attributes.get(_NDA_DST, b"")) in (4, 16)
    }


def _find(interface: str) -> tuple[int, int]:
    """Its index and flags, or zeros. An alternative name counts, as it does for a socket."""
    name = interface.encode() + b"\0"
    for (index, flags), attributes in _dump(*_LINKS):
        others = (one for _, one in _attributes(attributes.get(_IFLA_PROP_LIST, b"")))
        if name in (attributes.get(_IFLA_IFNAME), *others):
            return index, flags
    return 0, 0


def _routes(index: int) -> Iterator[Route]:
    for (family, length, kind), attributes in _dump(*_ROUTES):
        if family in _ANY and kind == _RTN_UNICAST:
            for through, gateway in _next_hops(attributes):
                if through == index:
                    start = ip_address(attributes.get(_RTA_DST, _ANY[family]))
                    network = ip_network((start, length), strict=False)
                    yield Route(network, ip_address(gateway) if gateway else None)


def _next_hops(route: dict[int, bytes]) -> Iterator[tuple[int, bytes | None]]:
    if _RTA_OIF in route:
        yield struct.unpack("=i", route[_RTA_OIF])[0], route.get(_RTA_GATEWAY)
    for (_, _, index), rest in _records(route.get(_RTA_MULTIPATH, b""), _NEXT_HOP):
        yield index, dict(_attributes(rest)).get(_RTA_GATEWAY)


def _dump(kind: int, fields: struct.Struct) -> list[tuple[tuple[Any, ...], dict[int, bytes]]]:
    """The kernel answers from memory, so this does not wait."""
    found: list[tuple[tuple[Any, ...], dict[int, bytes]]] = []
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE) as kernel:
        header = _HEADER.pack(_HEADER.size + fields.size, kind, _DUMP_REQUEST, 1, 0)
        kernel.send(header + bytes(fields.size))
        while True:
            for (reply, *_), body in _records(kernel.recv(1 << 16), _HEADER):
                if reply in (_ERROR, _DONE):
                    if code := -struct.unpack_from("=i", body)[0]:
                        raise OSError(code, os.strerror(code))
                    return found
                found.append((fields.unpack_from(body), dict(_attributes(body[fields.size :]))))


def _attributes(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The top two bits of a type are flags."""
    return ((kind & 0x3FFF, value) for (kind,), value in _records(data, _ATTRIBUTE))


def _records(data: bytes, header: struct.Struct) -> Iterator[tuple[list[Any], bytes]]:
    """Each record starts with its own length, and is padded to four bytes."""
    at = 0
    while at + header.size <= len(data):
        length, *fields = header.unpack_from(data, at)
        yield fields, data[at + header.size : at + length]
        at += (max(length, header.size) + 3) & ~3
