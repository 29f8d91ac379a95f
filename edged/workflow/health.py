"""A workflow's health check. It always reads the devices, and `repaired` depends on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from msgspec import structs

from edged.actions import Gate
from edged.core import entries as e
from edged.core.journal import Halt, Scope
from edged.core.samples import Sample
from edged.workflow.checking import Checking
from edged.workflow.history import RunHistories
from edged.workflow.names import names_in
from edged.workflow.probes import Probe

UNVERIFIED = "The workflow reached 'repaired', but the health check fails."
CHECK_UNKNOWN = "The health check cannot be made, so nothing more was done"

_MOST_ROUNDS = 5
"""How often one check is recorded while it waits for a trend, which a gap starts again."""


@dataclass(frozen=True)
class Health:
    checks: Sequence[Probe] = ()
    interval: Callable[[], float] = float
    """Gives the time between the reads of a check that uses `previous` or a trend."""
    histories: RunHistories = field(default_factory=RunHistories)

    async def check(
        self, scope: Scope, gate: Gate, namespace: str, recover_by: float | None = None
    ) -> e.Checked:
        """Make the checks in order, stopping at the first that does not pass.

        This lasts until each trend has the readings that it needs. A trend that fails is followed
        for as long as a device that recovers at `recover_by` would take to pass.
        """
        progress = scope.journal.progress
        names = names_in(progress.frame(namespace).state)
        has_trends = any(one.trend for one in self.checks)
        histories = self.histories.of(scope.journal, namespace) if has_trends else {}
        checking = Checking(self.checks, scope, gate, names, self.interval, histories)
        for rounds_left in reversed(range(_MOST_ROUNDS)):
            since = progress.seq
            sample, calls = await checking.recorded()
            if not (rounds_left and await checking.follow_trends(sample, recover_by)):
                break
        checked = e.Checked(
            task=namespace,
            ok=sample.verdict == "healthy",
            since=since,
            calls=tuple(calls),
            unknown=sample.verdict == "unknown",
            cause=sample.cause,
        )
        scope.journal.append(checked)
        return checked

    async def halt_unless_failing(self, scope: Scope, gate: Gate) -> None:
        """Before a stale run writes, end it if its fault has gone or cannot be checked."""
        checked = await self.check(scope, gate, "")
        if checked.unknown:
            halt_unknown(scope, checked)
        if checked.ok:
            misfired = scope.journal.progress.facts.misfired
            reason = (
                f"{misfired} gave no usable result, and the health check passes"
                if misfired
                else "The fault cleared while the run was waiting"
            ) + ", so nothing more was done."
            _halt(scope, e.Ending("completed", reason, "healthy", evidence=checked.calls))

    async def conclude(
        self, scope: Scope, gate: Gate, namespace: str, ending: e.Ending
    ) -> e.Ending:
        """The final ending. `repaired` is kept only if the check passed after the last write."""
        progress = scope.journal.progress
        checked = progress.frame(namespace).checked
        if ending.outcome == "repaired":
            if not (checked and checked.ok and checked.since >= progress.last_change):
                checked = await self.check(scope, gate, namespace)
            if checked.unknown:
                return _unknown_ending(checked)
            if not checked.ok:
                reason = f"{UNVERIFIED} {checked.cause}. It said: {ending.reason}"
                ending = structs.replace(ending, outcome="escalated", reason=reason)
            elif scope.journal.options.dry_run:
                ending = structs.replace(
                    ending,
                    outcome="healthy",
                    reason="The health check passes.",
                )
        return (
            structs.replace(ending, evidence=checked.calls)
            if checked and not ending.evidence
            else ending
        )


def sample_of(checked: e.Checked) -> Sample:
    return Sample(
        "healthy" if checked.ok else "unknown" if checked.unknown else "failing", checked.cause
    )


def halt_unknown(scope: Scope, checked: e.Checked) -> NoReturn:
    """End the run as `unknown`, because its health check could not be made."""
    _halt(scope, _unknown_ending(checked))


def _unknown_ending(checked: e.Checked) -> e.Ending:
    return e.Ending(
        "completed", f"{CHECK_UNKNOWN}: {checked.cause}", "unknown", evidence=checked.calls
    )


def _halt(scope: Scope, ending: e.Ending) -> NoReturn:
    if not scope.journal.progress.facts.halt:
        scope.journal.append(e.Halted(ending=ending))
    raise Halt(ending)
