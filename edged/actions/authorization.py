"""Decides whether a call may go ahead now, from switches, policy, doubts, limits and approvals."""

from fnmatch import fnmatchcase

from edged.actions import approvals
from edged.actions.call import Call
from edged.actions.policy import REBOOT_CEILING, Limit, Policy, PolicyResult
from edged.core.clock import format_duration
from edged.core.data import plain, shorten
from edged.core.errors import ToolError
from edged.core.journal import Journal, Ledger
from edged.devices.device import Device


def why_blocked(journal: Journal, ledger: Ledger, tool: str, device: Device) -> str | None:
    """Why this run may not use a tool, whatever the policy says."""
    only = journal.options.tools
    if only is not None and not any(fnmatchcase(tool, pattern) for pattern in only):
        return f"this run may use only {', '.join(only) or 'no tools'}"
    return why_disabled(ledger, tool, device)


def why_disabled(ledger: Ledger, tool: str, device: Device) -> str | None:
    if (note := ledger.switch(f"{device.wiring} {tool.partition('.')[2]}")) is not None:
        return f"switched off {note}; `edged enable {tool}` undoes that"
    return None


def check_call(call: Call, policy: Policy, ledger: Ledger) -> PolicyResult:
    """Return `allow` or `ask` for a call. Raises `ToolError` if it is refused."""
    journal, tool = call.slot.journal, call.tool
    facts = journal.progress.facts
    if why := why_blocked(journal, ledger, tool, call.device):
        raise ToolError("denied", why)
    ruling = policy.judge(
        tool, call.spec, call.args, model_chosen=facts.model_chosen, workflow=journal.workflow
    )
    if ruling.action == "deny":
        raise ToolError("denied", f"denied by {ruling.because}")
    if not call.writes:
        return ruling

    if ledger.switch("lost") is not None:
        raise ToolError(
            "denied", "the store was lost, and its limits with it; see `edged acknowledge`"
        )
    for run in ledger.runs_in_doubt(call.device.wiring, call.spec.name, call.resource):
        if run != journal.run:
            raise ToolError(
                "interlocked", f"an earlier call is in doubt; settle it with `edged resolve {run}`"
            )
    for limit in filter(None, [ruling.limit, REBOOT_CEILING if call.spec.reboots else None]):
        _check_limit(call, limit, ledger)
    if ruling.action == "allow" and not call.request.recheck:
        unchecked = "and the run has no health check to go by"
        if facts.rebooted:
            return PolicyResult("ask", f"the board has rebooted, {unchecked}")
        others = facts.misfired not in ("", tool)
        if others and call.request.ask_after_blind_call and not call.slot.scope.closing:
            return PolicyResult("ask", f"{facts.misfired} gave no usable result, {unchecked}")
    return ruling


def _check_limit(call: Call, limit: Limit, ledger: Ledger) -> None:
    now = call.slot.journal.clock.now()
    since = None if limit.window is None else now - limit.window
    made = ledger.intents(call.device.wiring, call.spec.name, call.resource, since=since)
    if len(made) >= limit.count:
        wait = (
            "" if since is None else f"wait {format_duration(made[limit.count - 1] - since)}, or "
        )
        raise ToolError(
            "limited", f"its limit of {limit} is spent; {wait}run `edged rearm {call.tool}`"
        )


def authorize(call: Call, ruling: PolicyResult, policy: Policy) -> str:
    """Return the rule or approver that allows the call. Pauses if it still needs an approval."""
    slot, request = call.slot, call.request
    clock = slot.journal.clock
    if denial := approvals.declined(slot.entries):
        raise ToolError(
            "declined", f"{denial.by} declined it" + (f": {denial.note}" if denial.note else "")
        )
    if ruling.action == "ask" and (found := approvals.unspent(slot.entries)):
        asked, answered = found
        if not answered.by or (asked.until is not None and clock.now() >= asked.until):
            raise ToolError(
                "expired",
                f"no approval was given and used within {format_duration(policy.approval_expiry)}",
            )
        if answered.boot == clock.boot and asked.value["fingerprint"] == call.device.fingerprint:
            return f"approved by {answered.by}"
    if ruling.action == "allow":
        return ruling.because
    if not slot.ordinal:
        raise ToolError(
            "denied", f"a health check cannot wait for the approval that {ruling.because} asks for"
        )
    marked = slot.journal.progress.facts.model_chosen
    checked = slot.journal.progress.frame("").checked
    approval = approvals.Approval(
        call.tool,
        call.args,
        call.spec.effect,
        shorten(request.why, 2000),
        shorten(request.evidence, 4000),
        "model" if marked else request.chosen_by,
        ruling.because,
        call.device.wiring,
        call.device.fingerprint,
        shorten(checked.cause, 2000) if checked else "",
    )
    slot.pause("approval", plain(approval), policy.approval_expiry)
