"""What a watch does next. `step` is pure, and docs/watches.md draws its phases.

An action is asked for again at each sample until the `Situation` shows that it has been done. So
one that fails, or is lost in a restart, needs no bookkeeping.
"""

from typing import Literal, TypeAlias

from msgspec import Struct, structs

from edged.core.samples import Sample
from edged.store import Incident
from edged.views.status import Phase
from edged.workflow.history import Pending
from edged.workflow.watch import Watch

Action: TypeAlias = Literal["open", "reopen", "run", "close", "notify_blind", "notify_sighted"]
LastRun: TypeAlias = Literal["none", "open", "cured", "blind", "gave_up"]

REOPEN_WITHIN = 600
"""A fault that returns this soon after its incident closed is the same one."""

_UNKNOWN_WINDOWS = 4
"""A watch is also blind if half of its samples are unknown, over this many windows of `fail`."""
_MAX_DOUBLINGS = 5
_LONGEST_BACKOFF = 3600


class State(Struct, frozen=True):
    """What a watch keeps in memory. A restart forgets it."""

    phase: Phase = "starting"
    detail: str = ""
    failures: tuple[bool, ...] = ()
    """Of the latest samples that showed anything, which failed."""
    unknowns: tuple[bool, ...] = ()
    """Of the latest samples that did not fail, which were unknown."""
    good: int = 0
    """How many samples in a row were healthy."""
    known: int = 0
    """How many in a row were not unknown."""
    pending_trigger: str | None = None
    """A trigger that came too soon after a run to have one of its own yet."""


class Situation(Struct, frozen=True, kw_only=True):
    """What is so outside the watch."""

    now: float
    incident: Incident | None = None
    """The latest, whether it is open or closed."""
    last_run: LastRun = "none"
    """`open` if the workflow has a run open. Otherwise, how the incident's latest one went."""
    in_grace: bool = False
    muted: str | None = None
    notified_blind: bool = False
    has_health: bool = True
    repairs: bool = True
    """False for a workflow that only alerts."""

    @property
    def open_incident(self) -> Incident | None:
        return self.incident if self.incident and self.incident.closed is None else None


Step: TypeAlias = tuple[State, list[Action]]


def step(watch: Watch, state: State, sample: Sample, situation: Situation) -> Step:
    if isinstance(sample, Pending):
        return _pending(watch, state, sample, situation)
    if sample.verdict != "healthy" and situation.in_grace:
        phase: Phase = "unknown" if sample.verdict == "unknown" else "starting"
        return State(phase, sample.cause, pending_trigger=state.pending_trigger), []
    if sample.verdict != "healthy" and situation.muted:
        return State("muted", situation.muted, pending_trigger=state.pending_trigger), []
    if sample.verdict == "unknown":
        return _unknown(watch, state, sample, situation)
    state = structs.replace(state, known=state.known + 1)
    if sample.verdict == "healthy":
        state, actions = _healthy(watch, state, situation)
    else:
        state, actions = _failing(watch, state, sample, situation)
    # Not while a fault is still short of its incident, or the last word would be that all is well.
    understood = state.known if situation.open_incident else state.good
    if situation.notified_blind and understood >= watch.clear:
        return structs.replace(state, unknowns=()), [*actions, "notify_sighted"]
    return state, actions


def paused(state: State, phase: Phase, detail: str) -> State:
    """A repair disturbs what it repairs, so samples from before it say nothing after it."""
    return State(phase, detail, unknowns=state.unknowns, pending_trigger=state.pending_trigger)


def _pending(watch: Watch, state: State, sample: Sample, situation: Situation) -> Step:
    """A trend with too few readings opens nothing and closes nothing, and is no blindness."""
    state = structs.replace(
        state,
        phase="muted" if situation.muted else "starting",
        detail=situation.muted or sample.cause,
        failures=_push(watch, state.failures, False),
        unknowns=_push_unknown(watch, state.unknowns, False),
        good=0,
    )
    incident = situation.open_incident
    waits = state.pending_trigger and situation.repairs and not situation.muted
    return state, ["run"] if waits and incident and _is_due(watch, incident, situation) else []


def _unknown(watch: Watch, state: State, sample: Sample, situation: Situation) -> Step:
    unknowns = _push_unknown(watch, state.unknowns, True)
    state = structs.replace(
        state, phase="unknown", detail=sample.cause, unknowns=unknowns, good=0, known=0
    )
    is_blind = sum(unknowns[-watch.fail.samples :]) >= watch.fail.failures
    is_mostly_blind = 2 * sum(unknowns) >= _UNKNOWN_WINDOWS * watch.fail.samples
    if not (is_blind or is_mostly_blind):
        return state, []
    if is_blind:  # what failed before may be long past by the time that it can see
        state = structs.replace(state, failures=())
    return state, [] if situation.notified_blind else ["notify_blind"]


def _healthy(watch: Watch, state: State, situation: Situation) -> Step:
    state = structs.replace(
        state,
        phase="healthy",
        detail="",
        failures=_push(watch, state.failures, False),
        unknowns=_push_unknown(watch, state.unknowns, False),
        good=state.good + 1,
    )
    if not (incident := situation.open_incident):
        return state, []
    if state.pending_trigger and situation.repairs:
        return state, ["run"] if _is_due(watch, incident, situation) else []
    if situation.last_run == "open" and not situation.has_health:
        # Quiet triggers do not show that its work is needless.
        return structs.replace(state, phase="repairing"), []
    # A device that flaps must stay well for longer each time.
    needed = watch.clear << min(incident.reopened, _MAX_DOUBLINGS)
    if state.good < needed:
        detail = f"{state.good} of {needed} good samples"
        return structs.replace(state, phase="clearing", detail=detail), []
    return structs.replace(state, failures=()), ["close"]


def _failing(watch: Watch, state: State, sample: Sample, situation: Situation) -> Step:
    failures = _push(watch, state.failures, True)
    state = structs.replace(state, phase="failing", detail=sample.cause, failures=failures, good=0)
    if sum(failures) < watch.fail.failures and not sample.fired:
        return state, []
    if not (incident := situation.open_incident):
        last = situation.incident
        relapse = last and situation.now < last.changed + REOPEN_WITHIN
        opening: Action = "reopen" if relapse else "open"
        runs = situation.repairs and situation.last_run != "open"
        return state, [opening, "run"] if runs else [opening]
    if not situation.repairs:
        return state, []
    if sample.fired and situation.last_run == "cured":
        state = structs.replace(state, pending_trigger=sample.cause)
    return state, ["run"] if _is_due(watch, incident, situation) else []


def _is_due(watch: Watch, incident: Incident, situation: Situation) -> bool:
    """After a run that gave up, only `again` brings another. After any other, a fault does."""
    if situation.last_run in ("none", "open"):
        return situation.last_run == "none"
    wait: float | None = watch.again
    if situation.last_run != "gave_up":
        wait = min(watch.every * 2 ** min(incident.runs, 20), wait or _LONGEST_BACKOFF)
    return wait is not None and situation.now >= incident.changed + wait


def _push(watch: Watch, window: tuple[bool, ...], value: bool) -> tuple[bool, ...]:
    return (*window, value)[-watch.fail.samples :]


def _push_unknown(watch: Watch, window: tuple[bool, ...], value: bool) -> tuple[bool, ...]:
    return (*window, value)[-_UNKNOWN_WINDOWS * watch.fail.samples :]
