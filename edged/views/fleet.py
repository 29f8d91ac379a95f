"""What a board publishes about itself, and what a desk makes of many boards."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal, Self, TypeAlias

import msgspec
from msgspec import Struct

from edged.core.data import shorten
from edged.views.status import Status
from edged.views.versions import SiteVersion

Trust: TypeAlias = Literal["verified", "not enrolled", "unsigned", "unverified"]
"""`unverified` is an enrolled board whose state does not bear its key's signature."""

_LISTED = 100


class OpenIncident(Struct, frozen=True):
    id: str
    workflow: str
    opened: str
    cause: str
    outcome: str | None = None


class WaitingApproval(Struct, frozen=True):
    id: str
    run: str
    tool: str


class OtherWait(Struct, frozen=True):
    """A question, a breakpoint or a call in doubt."""

    kind: str
    run: str
    call: str


class Faults(Struct, frozen=True):
    cause: str
    site_version: str
    count: int


class BoardState(Struct, frozen=True):
    version: str
    incidents: list[OpenIncident] = []
    approvals: list[WaitingApproval] = []
    problems: list[str] = []
    waits: list[OtherWait] = []
    faults: list[Faults] = []
    site_version: SiteVersion | None = None
    site_change: SiteVersion | None = None
    board: str = ""
    key: str | None = None
    """Its public key, if it takes commands. The next two go with it."""
    revoked: tuple[str, ...] = ()
    serial: int = 0

    @classmethod
    def of(cls, status: Status, board: str, faults: list[Faults]) -> Self:
        return cls(
            status.version,
            msgspec.convert(status.incidents, list[OpenIncident], from_attributes=True),
            msgspec.convert(status.approvals, list[WaitingApproval], from_attributes=True),
            status.errors(),
            [
                OtherWait(str(one.__struct_config__.tag), str(one.run), shorten(one.call))
                for one in (*status.doubts, *status.questions)[:_LISTED]
            ],
            faults,
            status.site_version,
            status.site_change,
            board,
        )


class Board(BoardState, frozen=True, kw_only=True):
    name: str
    online: bool
    trust: Trust = "unsigned"

    @property
    def needs_a_person(self) -> bool:
        gave_up = any(one.outcome in ("escalated", "failed", "unknown") for one in self.incidents)
        return bool(self.approvals or self.waits or self.problems or gave_up)

    @property
    def urgency(self) -> tuple[bool, ...]:
        """Lowest for a board whose run waits for an answer that can be given now."""
        waits = bool(self.approvals or self.waits)
        return not (waits and self.online), not self.needs_a_person, self.online, not self.incidents


class CauseCount(Struct, frozen=True, kw_only=True):
    cause: str
    faults: int
    boards: int
    by_version: dict[str, int]


class VersionCount(Struct, frozen=True, kw_only=True):
    site_version: str
    running: int
    """How many boards run it now."""
    faults: int
    boards: int
    """How many boards had those faults."""


class FaultCounts(Struct, frozen=True):
    """The most faults first."""

    causes: list[CauseCount]
    versions: list[VersionCount]

    @classmethod
    def of(cls, boards: Iterable[Board]) -> Self:
        causes = defaultdict[str, Counter[str]](Counter)
        running, faults, with_cause, with_version = (Counter[str]() for _ in range(4))
        for board in boards:
            running.update([board.site_version.name] if board.site_version else [])
            with_cause.update({one.cause for one in board.faults})
            with_version.update({one.site_version for one in board.faults})
            for one in board.faults:
                causes[one.cause][one.site_version] += one.count
                faults[one.site_version] += one.count
        return cls(
            [
                CauseCount(
                    cause=cause,
                    faults=counts.total(),
                    boards=with_cause[cause],
                    by_version=dict(counts.most_common()),
                )
                for cause, counts in sorted(causes.items(), key=lambda one: -one[1].total())
            ],
            [
                VersionCount(
                    site_version=name,
                    running=running[name],
                    faults=faults[name],
                    boards=with_version[name],
                )
                for name in sorted(
                    {*running, *faults}, key=lambda one: (-faults[one], -running[one], one)
                )
            ],
        )
