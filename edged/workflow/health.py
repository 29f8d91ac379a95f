"""A workflow's health check, which is always read live, and the promise that rests on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import structs

from edged.actions import Gate, Request
from edged.core import entries as e
from edged.core.journal import Halt, Scope
from edged.files import Expression
from edged.workflow.calls import BoundCall
from edged.workflow.names import names_in

UNVERIFIED = "The workflow reached 'repaired', but the health check fails."


@dataclass(frozen=True)
class Health:
    checks: Sequence[tuple[BoundCall, Expression]] = ()

    async def check(self, scope: Scope, gate: Gate, namespace: str) -> e.Checked:
        """Read until one check fails. A failed read is unhealthy."""
        progress = scope.journal.progress
        since, names = progress.seq, names_in(progress.frame(namespace).state)
        calls, ok = [], True
        for call, passes in self.checks:
            seq, outcome = await gate.look(scope, Request(call.tool, call.args(names)))
            calls.append(seq)
            if outcome.error or not passes(names | {"result": outcome.result}):
                ok = False
                break
        checked = e.Checked(task=namespace, ok=ok, since=since, calls=tuple(calls))
        scope.journal.append(checked)
        return checked

    async def halt_if_well(self, scope: Scope, gate: Gate) -> None:
        """End a stale run whose fault has gone, before it writes."""
        checked, standing = await self.check(scope, gate, ""), scope.journal.progress.standing
        if checked.ok:
            reason = "The fault cleared while the run was waiting, so nothing more was done."
            ending = e.Ending("completed", reason, "healthy", evidence=checked.calls)
            if not standing.halt:
                scope.journal.append(e.Halted(ending=ending))
            raise Halt(ending)

    async def conclude(
        self, scope: Scope, gate: Gate, namespace: str, ending: e.Ending
    ) -> e.Ending:
        """`repaired` stands only if the check passed, live, after the last write."""
        progress = scope.journal.progress
        checked = progress.frame(namespace).checked
        if ending.outcome == "repaired":
            if not (checked and checked.ok and checked.since >= progress.disturbed):
                checked = await self.check(scope, gate, namespace)
            if not checked.ok:
                reason = f"{UNVERIFIED} It said: {ending.reason}"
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
