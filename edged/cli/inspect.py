"""Commands that look at the daemon, and change nothing."""

import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import click

from edged.cli.common import (
    Commands,
    connect,
    fetch_or_print,
    json_option,
    print_json,
    print_table,
    say,
    when,
)
from edged.core.clock import format_duration
from edged.core.data import Json, as_text, pairs, shorten
from edged.core.errors import Refused
from edged.transports.client import DaemonClient, as_view
from edged.views import terminal
from edged.views.events import AnyEvent
from edged.views.runs import Call, Checkpoint, Decision, GraphShape, RunDetail, RunSummary
from edged.views.site import AuditChain, AuditRecord, Tool
from edged.views.status import Incident, Status
from edged.views.summary import status_lines
from edged.views.terminal import line

commands = Commands(on_boards=True)

limit_option = click.option(
    "-n",
    "--limit",
    type=click.IntRange(1, 10_000),
    default=50,
    show_default=True,
    help="List at most this many.",
)
workflow_option = click.option("--workflow", metavar="NAME", help="Only those of this workflow.")


@commands.command()
@json_option
def status(as_json: bool) -> None:
    """Show the devices, the watches, and what is waiting for a person."""
    found = fetch_or_print(Status, "status", as_json)
    click.echo("\n".join(status_lines(found, shutil.get_terminal_size((120, 0)).columns)))


@commands.command()
@limit_option
@workflow_option
@json_option
def incidents(as_json: bool, **filters: object) -> None:
    """List the faults that the watches have found, newest first."""
    rows = [
        (
            one.id,
            one.workflow,
            when(one.opened),
            when(one.closed or "open"),
            one.reopened,
            one.runs,
            one.run,
            one.outcome,
            ", ".join(each.cause for each in one.findings),
            shorten(one.cause, 100),
        )
        for one in fetch_or_print(list[Incident], "incidents", as_json, **filters)
    ]
    headings = ["ID", "WORKFLOW", "OPENED (UTC)", "CLOSED", "REOPENED", "RUNS", "RUN", "RESULT"]
    print_table([*headings, "IN THE LOG", "CAUSE"], rows, "There has been no incident.")


@commands.command()
@limit_option
@click.option(
    "--status",
    type=click.Choice(["queued", "running", "waiting", "completed", "failed", "cancelled"]),
    help="Only those with this status.",
)
@workflow_option
@click.option("--thread", metavar="ID", help="Only those of this thread.")
@json_option
def runs(as_json: bool, **filters: object) -> None:
    """List runs, newest first."""
    rows = [
        (
            one.id,
            when(one.created),
            one.workflow + " (dry)" * one.dry_run,
            one.result,
            shorten(one.reason or _waiting_text(one.waiting_for), 100),
        )
        for one in fetch_or_print(list[RunSummary], "runs", as_json, **filters)
    ]
    print_table(
        ["ID", "STARTED (UTC)", "WORKFLOW", "RESULT", "REASON"],
        rows,
        "There are no runs. `edged run NAME` starts one.",
    )


def _waiting_text(kind: str | None) -> str:
    return "a call is in doubt" if kind == "doubt" else f"for {kind}" if kind else ""


@commands.command()
@click.argument("run_id", metavar="RUN")
@click.option(
    "--at",
    type=click.IntRange(0),
    metavar="SEQ",
    help="Show the state at this checkpoint, from `edged history`.",
)
@json_option
def show(run_id: str, at: int | None, as_json: bool) -> None:
    """Show one run: its calls, decisions, state and result.

    RUN is an id from `edged runs`. Its first few characters are enough.
    """
    run = fetch_or_print(RunDetail, "show", as_json, run=run_id, at=at)
    click.echo("\n".join(_run_lines(run)))


def _run_lines(run: RunDetail) -> Iterator[str]:
    origin = f", on thread {run.thread}" if run.thread else ""
    origin += f", forked from {run.parent}" if run.parent else ""
    yield line(
        "dry run" if run.dry_run else "run",
        f"{run.id} of {run.workflow}, by {run.by} at {when(run.created)} UTC{origin}",
    )
    if run.inputs:
        yield line("inputs", pairs(run.inputs))
    for finding in run.findings:
        shown = [*finding.readings, *(one.text for one in finding.lines)]
        yield line("found", f"{finding.cause}: {shown[0]}")
    steps: list[Call | Decision] = [*run.calls, *run.decisions]
    last = ""
    for one in sorted(steps, key=lambda one: one.seq):
        if isinstance(one, Decision):
            yield from terminal.decision_lines(one)
            continue
        text = terminal.call_line(one) + " [evidence]" * (one.seq in run.evidence)
        if text != last or one.effect != "read":
            yield (last := text)
    if run.state:
        yield line("state", pairs(run.state))
    usage = run.usage
    yield line(
        "spent",
        f"{usage.steps} steps, {usage.tool_calls} tool calls, "
        f"{usage.model_calls} model calls, {format_duration(usage.time)}",
    )
    yield from terminal.result_lines(run)


@commands.command()
@click.argument("run_id", metavar="RUN")
@json_option
def history(run_id: str, as_json: bool) -> None:
    """List a run's checkpoints, for `show --at` and `fork --at`.

    A checkpoint is the state of the run after one step.
    """
    rows = [
        (
            one.seq,
            one.step,
            when(one.time),
            *(shorten(", ".join(names), 60) for names in (one.ran, one.changed, one.next)),
        )
        for one in fetch_or_print(list[Checkpoint], "history", as_json, run=run_id)
    ]
    print_table(
        ["SEQ", "STEP", "TIME (UTC)", "RAN", "CHANGED", "NEXT"], rows, "It has not started yet."
    )


@commands.command()
@click.argument("run_id", metavar="RUN")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="The file to write, or - for standard output. [default: edged-RUN.html]",
)
def report(run_id: str, output: str | None) -> None:
    """Write one run as a self-contained HTML page."""
    from edged.report import render

    client, answers = connect(), list[AnyEvent]()
    run = client.follow(answers.append, run=run_id, types=["answer"], until="now")
    shape = client.fetch(GraphShape, "shape", run=run.id)
    page = render(run, shape, client.fetch(list[Checkpoint], "history", run=run.id), answers)
    if output == "-":
        click.echo(page)
        return
    try:
        (target := Path(output or f"edged-{run.id}.html")).write_text(page, "utf-8")
    except OSError as error:
        raise Refused(f"cannot write {error.filename}: {error.strerror}") from error
    say(f"Wrote {target}.")


@commands.command()
@json_option
def tools(as_json: bool) -> None:
    """List the devices' tools, and whether the policy allows each."""
    rows = [
        (
            f"{one.name}({', '.join(one.args)})",
            one.effect,
            "switched off" if one.disabled else ", ".join(filter(None, [one.policy, one.limit])),
            one.description,
        )
        for one in fetch_or_print(list[Tool], "tools", as_json)
    ]
    print_table(["TOOL", "EFFECT", "POLICY", "DOES"], rows, "The site file has no devices.")


@commands.command()
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(1, 10_000),
    help="Only the latest records. [default: 50 in a table, all as JSON]",
)
@click.option("--verify", is_flag=True, help="Check that no record was altered or removed.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, one record a line.")
def audit(limit: int | None, verify: bool, as_json: bool) -> None:
    """List every write to a device, with who asked for it and who allowed it."""
    client = connect()
    if verify:
        chain = client.fetch(AuditChain, "audit.verify")
        intact = f"Records {chain.first} to {chain.last} are intact. The last hash is {chain.hash}."
        say(as_text(chain) if as_json else intact if chain.hash else "The audit trail is empty.")
    elif as_json:
        for record in client.call("audit", limit=limit) if limit else _whole_audit(client):
            print_json(record, one_line=True)
    else:
        print_table(
            ["NO", "TIME (UTC)", "EVENT", "CALL", "BY", "RUN", "AUTHORITY OR NOTE"],
            map(_audit_row, client.fetch(list[AuditRecord], "audit", limit=limit)),
            "Nothing has been written to a device.",
        )


def _whole_audit(client: DaemonClient) -> Iterator[Json]:
    after = 0
    while page := client.call("audit", after=after, limit=1000):
        yield from page
        after = as_view(page[-1], AuditRecord).no


def _audit_row(record: AuditRecord) -> tuple[object, ...]:
    time = when(datetime.fromtimestamp(record.time, UTC).isoformat())
    call = f"{record.tool or ''} {pairs(record.args or {})}"
    if record.changed_to:
        call += f", changed to {pairs(record.changed_to)}"
    verdicts: dict[object, str] = {True: "it happened", False: "it did not happen"}
    detail = record.authority or record.note or verdicts.get(record.happened)
    return record.no, time, record.event, call, record.by or None, record.run or None, detail
