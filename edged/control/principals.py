"""Who is calling, and which rights the site file gives them."""

import grp
import os
import pwd
from contextlib import suppress
from enum import Enum, auto
from typing import Literal, TypeAlias

from msgspec import Struct

from edged.actions import Approvers
from edged.core.errors import Refused
from edged.site.operators import OperatorRight
from edged.site.site import SiteSpec


class Right(Enum):
    VIEW = auto()
    """Look at a run."""
    RUN = auto()
    """Start a workflow with its inputs."""
    CANCEL = auto()
    """Cancel a run of one's own."""
    INSPECT = auto()
    """Look at the whole site."""
    OPERATE = auto()
    """Call a tool, fork a run, and give a run options. The policy still judges every write."""
    APPROVE = auto()
    """Give a run what it is waiting for, and cancel anyone's run."""
    ADMINISTER = auto()
    """Change what the daemon allows or keeps."""
    CONFIGURE = auto()
    """Read or write the board's files, choose which of them run, and change its keys."""
    DEPLOY = auto()
    """Give the board new files, and so run any code. No local user has it: they edit the files."""


_LOOKING = frozenset([Right.VIEW, Right.INSPECT])
_OF_OPERATORS: dict[OperatorRight, frozenset[Right]] = {
    "look": _LOOKING,
    "run": _LOOKING | {Right.RUN, Right.CANCEL, Right.OPERATE},
    "approve": _LOOKING | {Right.APPROVE, Right.CANCEL, Right.ADMINISTER},
    "configure": _LOOKING | {Right.CONFIGURE, Right.DEPLOY},
}


class LocalUser(Struct, frozen=True):
    """At the other end of the Unix socket, as the kernel names them."""

    uid: int
    gid: int


class RosCaller(Struct, frozen=True):
    """A ROS 2 service's caller has no identity, so all of them count as one."""


class KeyHolder(Struct, frozen=True):
    """Whoever signed a command that came through the broker."""

    fingerprint: str
    revoked: bool


Caller: TypeAlias = LocalUser | RosCaller | KeyHolder


class Principal(Struct, frozen=True, kw_only=True):
    name: str
    """As runs and the audit trail record it."""
    transport: Literal["socket", "ros", "mqtt"]
    rights: frozenset[Right]
    workflows: frozenset[str] | None = None
    """The only ones that it may start, or touch a run of. None is all of them."""
    key: str | None = None
    """The fingerprint of a remote operator, who sees the board only through the broker."""

    def require(self, right: Right) -> None:
        if right not in self.rights:
            raise Refused(self._refusal(right), code="forbidden")

    def may_use(self, workflow: str) -> bool:
        return self.workflows is None or workflow in self.workflows

    def _refusal(self, right: Right) -> str:
        if self.transport == "mqtt":
            needed = next(name for name, rights in _OF_OPERATORS.items() if right in rights)
            return f"this needs the right '{needed}'; see 'operators' in the board's site file"
        if right is Right.DEPLOY:
            return "only a signed bundle is deployed; on the board, edit the files and reload"
        if self.transport == "socket":
            return f"{self.name} is not an approver; see policy.approvers in the site file"
        if right is Right.APPROVE:
            return "over ROS, this needs 'approve: true' under 'ros' in the site file"
        return "this cannot be done over ROS; use the edged command"


def principal_of(caller: Caller, site: SiteSpec) -> Principal:
    if isinstance(caller, KeyHolder):
        return _operator(caller, site)
    if isinstance(caller, RosCaller):
        approves = site.ros is not None and site.ros.approve
        return Principal(
            name="ros",
            transport="ros",
            rights=frozenset([Right.VIEW, Right.RUN, Right.CANCEL, *[Right.APPROVE] * approves]),
            workflows=frozenset(map(str, site.ros.workflows if site.ros else ())),
        )
    name = _user_name(caller.uid)
    approves = _is_approver(caller, name, site.policy.approvers)
    return Principal(
        name=name,
        transport="socket",
        rights=frozenset(Right) - {Right.DEPLOY} if approves else _OF_OPERATORS["run"],
    )


def _operator(holder: KeyHolder, site: SiteSpec) -> Principal:
    key = holder.fingerprint
    if holder.revoked:
        raise Refused(f"the key {key} has been revoked", code="revoked")
    if not (name := site.operator(key)):
        message = f"the key {key} is not under 'operators' in the board's site file"
        raise Refused(message, code="unknown_key")
    rights = frozenset[Right]().union(*(_OF_OPERATORS[one] for one in site.operators[name].rights))
    return Principal(name=f"{name} ({key})", transport="mqtt", rights=rights, key=key)


def _user_name(uid: int) -> str:
    with suppress(KeyError):
        return pwd.getpwuid(uid).pw_name
    return f"uid {uid}"


def _is_approver(user: LocalUser, name: str, approvers: Approvers | None) -> bool:
    """With no approvers named, they are root and the daemon's own user."""
    if approvers is None:
        return user.uid in (0, os.geteuid())
    if {name, str(user.uid)}.intersection(approvers.users):
        return True
    groups = set()
    for gid in os.getgrouplist(name, user.gid) if approvers.groups else ():
        groups.add(str(gid))
        with suppress(KeyError):
            groups.add(grp.getgrgid(gid).gr_name)
    return not groups.isdisjoint(approvers.groups)
