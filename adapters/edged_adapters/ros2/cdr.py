"""Reads stamps and frame names straight from serialised messages, which are in plain CDR.

rclpy would first build a Python object for every point of a path, or every joint on `/tf`.
"""

import math
import struct
from typing import NamedTuple

from edged.devices import ToolError

_ORDERS = {b"\x00\x00": ">", b"\x00\x01": "<"}
_BODY = 4
"""Where the fields begin. Each is aligned to its own size, counted from here."""
_UNIT_TOLERANCE = 0.01
"""How far from 1 tf2 lets the squared length of a quaternion be."""


class Transform(NamedTuple):
    parent: str
    child: str
    stamp: float


def first_stamp(raw: bytes) -> float:
    """The seconds in a message whose first field is a header."""
    try:
        return _Reader(raw).stamp()
    except struct.error as error:
        raise ToolError("bad_reply", "the message is too short to have a header") from error


def transforms(raw: bytes) -> list[Transform]:
    """Those of a `tf2_msgs/TFMessage` that tf2 would accept. It ignores the others too."""
    reader, found = _Reader(raw), []
    try:
        for _ in range(int(reader.numbers("I", 4)[0])):
            stamp, parent, child = reader.stamp(), reader.frame(), reader.frame()
            pose = reader.numbers("7d", 8)
            is_unit = abs(sum(one * one for one in pose[3:]) - 1) < _UNIT_TOLERANCE
            if parent and child and parent != child and is_unit and not any(map(math.isnan, pose)):
                found.append(Transform(parent, child, stamp))
    except struct.error as error:
        raise ToolError("bad_reply", "a message of transforms is cut short") from error
    return found


class _Reader:
    def __init__(self, raw: bytes):
        if raw[:2] not in _ORDERS:
            message = f"the message is not in plain CDR: it begins with {raw[:2].hex(' ')}"
            raise ToolError("bad_reply", message)
        self._raw, self._order, self._at = raw, _ORDERS[raw[:2]], _BODY

    def numbers(self, layout: str, alignment: int) -> tuple[float, ...]:
        start = self._at + (_BODY - self._at) % alignment
        self._at = start + struct.calcsize(self._order + layout)
        return struct.unpack_from(self._order + layout, self._raw, start)

    def stamp(self) -> float:
        seconds, nanoseconds = self.numbers("iI", 4)
        return seconds + nanoseconds / 1e9

    def frame(self) -> str:
        size = int(self.numbers("I", 4)[0])
        text, self._at = self._raw[self._at : self._at + size], self._at + size
        return text.rstrip(b"\0").decode(errors="replace").removeprefix("/")
