"""The daemon as a whole."""

from typing import Literal, TypeAlias

from msgspec import Struct

from edged.core import entries as e
from edged.diagnosis.findings import Finding
from edged.views.versions import SiteVersion
from edged.views.waits import Approval, Breakpoint, Doubt, Question

PROTOCOL = 1
"""It would change only if a method or a key were taken away."""

Phase: TypeAlias = Literal[
    "starting", "healthy", "failing", "unknown", "muted", "queued", "repairing", "clearing", "stuck"
]


class StoreStatus(Struct, frozen=True, kw_only=True):
    path: str | None
    bytes: int
    reserve_spent: bool
    problem: str | None
    lost: str | None


class ModelStatus(Struct, frozen=True, kw_only=True):
    name: str | None
    state: str
    pid: int | None = None
    problem: str | None = None


class DeviceStatus(Struct, frozen=True, kw_only=True):
    name: str
    adapter: str
    wiring: str
    simulated: bool
    problem: str | None
    held_by: str | None


class WorkflowSummary(Struct, frozen=True):
    name: str
    description: str


class OpenRuns(Struct, frozen=True):
    queued: int = 0
    running: int = 0
    waiting: int = 0


class QueuedRun(Struct, frozen=True, kw_only=True):
    run: str
    workflow: str
    behind: str


class Problem(Struct, frozen=True):
    """A failure of edged's own."""

    about: str
    cause: str


class WatchStatus(Struct, frozen=True, kw_only=True):
    workflow: str
    state: Phase
    detail: str
    incident: str | None
    sample: str | None = None
    age: float | None = None
    """Seconds since its latest sample."""
    gave_up: bool = False
    """The device is failing, and no run will start by itself during this incident."""
    repairs: bool = True
    """False if it only alerts."""
    reading: str = ""
    """While it is healthy: the values that its checks look at."""

    @property
    def is_blind(self) -> bool:
        return self.state in ("unknown", "stuck")


class PastSample(Struct, frozen=True):
    time: str
    verdict: str
    text: str
    readings: tuple[str, ...] = ()
    """What each read returned, where `text` may name only the values that failed."""


class Incident(Struct, frozen=True, kw_only=True):
    id: str
    workflow: str
    cause: str
    opened: str
    closed: str | None
    run: str | None
    runs: int
    reopened: int
    events: int
    samples: tuple[PastSample, ...] = ()
    outcome: e.Outcome | e.Status | None
    """Of its latest run."""
    findings: list[Finding] = []
    site_version: str = ""


class RecipientStatus(Struct, frozen=True, kw_only=True):
    name: str
    waiting: int
    problem: str | None
    refused: int = 0
    refusal: str | None = None


class Status(Struct, frozen=True, kw_only=True):
    version: str
    protocol: int = PROTOCOL
    pid: int
    site: str
    store: StoreStatus
    model: ModelStatus | None
    maintenance: str | None
    disabled: dict[str, str]
    devices: list[DeviceStatus]
    workflows: list[WorkflowSummary]
    runs: OpenRuns
    queued: list[QueuedRun] = []
    problems: list[Problem] = []
    approvals: list[Approval]
    questions: list[Question | Breakpoint]
    doubts: list[Doubt]
    watches: list[WatchStatus]
    incidents: list[Incident]
    notify: list[RecipientStatus]
    log_dropped: int = 0
    site_version: SiteVersion | None = None
    site_change: SiteVersion | None = None
    """The latest deploy or rollback, if it is not what is running."""

    def errors(self) -> list[str]:
        """What stops edged from doing its job."""
        found = [
            self.store.problem,
            self.store.lost and "the store was lost",
            *(f"the watch of {one.workflow} is blind" for one in self.watches if one.is_blind),
            *(f"{one.about}: {one.cause}" for one in self.problems),
        ]
        return [one for one in found if one]

    def warnings(self) -> list[str]:
        """What a person should look at."""
        waiting = len(self.approvals) + len(self.questions) + len(self.doubts)
        found = [
            *(f"{one.workflow} has an open incident" for one in self.incidents),
            *(f"{one.name}: {one.problem}" for one in self.devices if one.problem),
            self.model.problem if self.model else None,
            self.maintenance and "writes are held for maintenance",
            f"{waiting} waiting for a person" if waiting else None,
        ]
        return [one for one in found if one]


class Health(Struct, frozen=True):
    """The little of a `Status` that any caller may see."""

    errors: list[str]
    warnings: list[str]
    runs: OpenRuns | None
    """None if the status could not be read."""
