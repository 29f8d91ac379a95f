"""Who is at the other end of the socket, by the kernel's word."""

import grp
import os
import pwd
import socket
import struct
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from edged.actions import Approvers


@dataclass(frozen=True)
class Peer:
    uid: int
    gid: int

    @classmethod
    def of(cls, connection: socket.socket) -> Self:
        layout = struct.Struct("iII")
        _, uid, gid = layout.unpack(
            connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, layout.size)
        )
        return cls(uid, gid)

    @property
    def name(self) -> str:
        with suppress(KeyError):
            return pwd.getpwuid(self.uid).pw_name
        return f"uid {self.uid}"

    def is_among(self, approvers: Approvers | None) -> bool:
        """With no approvers named, they are root and the daemon's own user."""
        if approvers is None:
            return self.uid in (0, os.geteuid())
        if {self.name, str(self.uid)}.intersection(approvers.users):
            return True
        groups = set()
        for gid in os.getgrouplist(self.name, self.gid):
            groups.add(str(gid))
            with suppress(KeyError):
                groups.add(grp.getgrgid(gid).gr_name)
        return not groups.isdisjoint(approvers.groups)
