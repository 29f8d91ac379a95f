"""Runs and their events as lines for a person. Text from devices and models stays text."""

from collections.abc import Iterator
from contextvars import ContextVar

import click
import msgspec
from msgspec import UNSET

from edged.core.clock import format_duration
from edged.core.data import as_text, call_text, pairs, printable, shorten
from edged.core.model import FINISH
from edged.views import events, waits
from edged.views.runs import Call, RunDetail

TYPES = (
    "call",
    "decision",
    "interrupt",
    "answer",
    "resolved",
    "error",
    "custom",
    "status",
    "reboot",
)
"""The events that are shown unless others are asked for."""

COLOURS = {
    **dict.fromkeys(("healthy", "repaired", "done", "ok"), "green"),
    **dict.fromkeys(("escalated", "unknown", "waiting", "doubt", "refused"), "yellow"),
    **dict.fromkeys(("failed", "cancelled"), "red"),
}

program = ContextVar("program", default="edged")
"""How a suggested command begins, so that it goes to the same board."""

_INDENT = 11
_BAR = 20
_VERDICTS = {
    True: "an operator found that it happened",
    False: "an operator found that it did not happen",
    None: "not repeated; the workflow takes on_doubt",
}


def line(label: str, text: str, colour: str | None = None) -> str:
    body = printable(text.strip("\n")).replace("\n", "\n" + " " * _INDENT)
    return (
        click.style(f"{label:>{_INDENT - 2}}", fg=colour or COLOURS.get(label), bold=True)
        + f"  {body}"
    )


def call_line(call: Call | events.Called) -> str:
    text, error = call_text(call.tool, call.args), call.error
    resolved, authority = (call.resolved, call.authority) if isinstance(call, Call) else (None, "")
    if error and resolved:
        return line("doubt", f"{text}: {error.message}\n{_VERDICTS[resolved.happened]}")
    if error:
        return line(call.status, f"{text}: {error.message} ({error.code})")
    if call.status in ("dry", "begun", "paused"):
        return line(call.status, f"{text}: {call.note or 'no outcome is recorded yet'}", "cyan")
    if call.effect == "read":
        return line("read", f"{text} -> {pairs(call.result)}")
    return line("wrote", f"{text} ({authority})" if authority else text, "cyan")


def decision_lines(decision: events.Decided) -> Iterator[str]:
    if not decision.choices:
        yield from _proposal_lines(decision)
        return
    yield line("evidence", shorten(decision.evidence, 1000) or "(none)")
    width = max(map(len, decision.scores), default=0)
    for name, score in sorted(decision.scores.items(), key=lambda item: -item[1]):
        yield line("", f"{name:<{width}}  {score:4.2f} {'#' * round(score * _BAR)}")
    for near in decision.nearest:
        yield line("near", f"{near.text!r} ({near.choice}, {near.similarity:.2f})")
    if decision.choice is None:
        yield line("unsure", decision.note or "no choice fits well enough", "yellow")
    else:
        sure = f", confidence {decision.confidence:.2f}" if decision.scores else ""
        note = f" ({decision.note})" if decision.note else ""
        chosen = call_text(decision.choice, decision.args)
        yield line("decided", f"{chosen}, by {decision.by}{sure}{note}", "magenta")


def _proposal_lines(step: events.Decided) -> Iterator[str]:
    """An agent's step. Its evidence is the request or the last result, which are shown anyway."""
    if step.choice is None:
        yield line("declined", step.note or "the model is unsure", "yellow")
    elif step.choice != FINISH.name:
        sure = f", confidence {step.confidence:.2f}" if step.confidence else ""
        yield line("proposed", call_text(step.choice, step.args) + sure, "magenta")


def waiting_lines(wait: waits.AnyWait, run: str) -> Iterator[str]:
    """What is being waited for, and the command that ends the wait."""
    edged = program.get()
    match wait:
        case waits.Approval():
            call = call_text(wait.tool, wait.args)
            yield line(
                "approval", f"{call} ({wait.effect}, chosen by the {wait.chosen_by})", "yellow"
            )
            details = {
                "why": wait.why,
                "health": wait.health,
                "evidence": wait.evidence,
                "asks": wait.asks_because,
            }
            yield from (line("", f"{label}: {text}") for label, text in details.items() if text)
            cited = wait.related.lines() if wait.related else ()
            yield from (line("", f"{label}: {text}") for label, text in cited)
            yield line("", f"{edged} approve {wait.id}   or   {edged} deny {wait.id}")
        case waits.Question():
            question = wait.question if isinstance(wait.question, str) else ""
            question = question or as_text(wait.question if wait.value is UNSET else wait.value)
            schema = f"\nschema: {as_text(wait.schema)}" if wait.schema else ""
            yield line("question", question + schema, "yellow")
            yield line("", f"{edged} answer {wait.id} JSON")
        case waits.Breakpoint():
            sides = {"after": wait.after, "before": wait.before}
            stops = "; ".join(
                f"{side} {', '.join(nodes)}" for side, nodes in sides.items() if nodes
            )
            yield line("break", f"{stops}\n{edged} answer {wait.id}", "yellow")
        case waits.Doubt():
            call = call_text(wait.tool, wait.args)
            command = f"{edged} resolve {run} --happened   or   --not-happened"
            advice = "check the device, and then run one of these:"
            yield line("in doubt", f"{call}: {advice}\n{command}", "yellow")
        case waits.Maintenance():
            held = f"{call_text(wait.tool, wait.args)}, for maintenance {wait.note}"
            yield line("held", f"{held}\n{edged} maintenance off", "yellow")
        case waits.Timer():
            left = wait.seconds_left if isinstance(wait.seconds_left, float) else wait.seconds
            yield line("waiting", format_duration(left), "blue")


def result_lines(run: RunDetail) -> Iterator[str]:
    """How a run ended, or else what it is waiting for."""
    if run.output is not None:
        yield line("output", pairs(run.output))
    if run.reason or not run.waiting:
        yield line(run.result, run.reason or "")
    for wait in run.waiting:
        yield from waiting_lines(wait, run.id)


class EventPrinter:
    """Prints events as they come. A read with the same result as the last is left out."""

    def __init__(self) -> None:
        self._last = ""
        self.seq = 0

    def __call__(self, event: events.AnyEvent) -> None:
        self.seq = event.seq
        is_read = isinstance(event.data, events.Called) and event.data.effect == "read"
        for text in _event_lines(event):
            if text != self._last or not is_read:
                click.echo(text)
            self._last = text


def _event_lines(event: events.AnyEvent) -> Iterator[str]:
    match data := event.data:
        case events.Called():
            yield call_line(data)
        case events.Decided():
            yield from decision_lines(data)
        case waits.Timer():
            yield from waiting_lines(data, event.run)
        case events.Answered(kind="approval") if data.by:
            verb = "approved" if data.value["approved"] else "denied"
            note = f": {data.note}" if data.note else ""
            yield line(verb, f"{data.value['tool']}, by {data.by}{note}")
        case events.Answered(kind="answer") if data.by:
            yield line("answered", f"{as_text(data.value)}, by {data.by}")
        case events.Resolved():
            yield line("resolved", f"{data.tool}: {_VERDICTS[data.happened]}")
        case events.TaskFailed() if data.retry_at is not None:
            yield line("retrying", event.node or "")
        case events.Emitted():
            yield line("note", data.data if isinstance(data.data, str) else pairs(data.data))
        case events.StatusChanged(crashed=True):
            yield line("resumed", "from its last saved step, after the daemon died", "blue")
        case events.Rebooted():
            yield line("reboot", "the board has restarted", "blue")
        case _ if event.type not in TYPES:
            details = pairs(msgspec.to_builtins(data))
            yield line(event.type, f"{event.task or event.namespace} {details}".strip())
