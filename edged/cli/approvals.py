"""Commands that give a run what it is waiting for."""

import sys

import click

from edged.cli.common import (
    Commands,
    connect,
    fetch_or_print,
    json_option,
    named_board,
    note_option,
    read_json,
    read_object,
    read_value,
    say,
)
from edged.core.clock import format_duration
from edged.core.data import Json, Values, as_text
from edged.core.errors import Refused
from edged.views import terminal
from edged.views.runs import RunSummary
from edged.views.waits import Approval

commands = Commands(on_boards=True)


@commands.command()
@json_option
def approvals(as_json: bool) -> None:
    """List the calls that are waiting for approval."""
    waiting = fetch_or_print(list[Approval], "approvals", as_json)
    for one in waiting:
        expiry = f"the request expires in {format_duration(one.seconds_left or 0)}"
        click.echo(terminal.line("run", f"{one.run} of {one.workflow}; {expiry}"))
        click.echo("\n".join(terminal.waiting_lines(one, str(one.run))))
    if not waiting:
        say("Nothing is waiting for approval.")


@commands.command()
@click.argument("approval", metavar="ID")
@note_option
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change an argument.")
@click.option("--yes", is_flag=True, help="With --board, do not ask before approving.")
@json_option
def approve(approval: str, note: str, settings: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Let one waiting call go ahead, once.

    ID is the approval's id, from `edged approvals`, and not the run's.
    """
    changes = read_object(settings, "an argument")
    call = _confirmed_call(approval, changes, ask=not yes, quiet=as_json) if named_board() else None
    _resume(
        "approve",
        "Approved",
        as_json,
        approval=approval,
        note=note,
        call=call,
        changes=changes or None,
    )


def _confirmed_call(approval: str, changes: Values, *, ask: bool, quiet: bool) -> Values:
    """As the board has signed it. A notification may have said something else."""
    waiting = connect().fetch(list[Approval], "approvals")
    if not (found := next((one for one in waiting if one.id == approval), None)):
        raise Refused(
            f"no approval '{approval}' is waiting: the id is unknown, already used or expired; "
            f"`{terminal.program.get()} approvals` lists those that are",
            code="not_found",
        )
    asks = ask and sys.stdin.isatty()
    if asks or not quiet:
        whole = (
            f"{found.tool} {as_text(found.args | changes)} on {named_board()}, at {found.wiring}"
        )
        click.echo(terminal.line("call", whole, "yellow"), err=quiet)
    if asks:
        click.confirm("Approve it?", abort=True, err=quiet)
    return {"tool": found.tool, "args": found.args}


@commands.command()
@click.argument("approval", metavar="ID")
@note_option
@json_option
def deny(approval: str, note: str, as_json: bool) -> None:
    """Refuse a call that is waiting for approval.

    ID is the approval's id, from `edged approvals`, and not the run's.
    """
    _resume("deny", "Denied", as_json, approval=approval, note=note)


@commands.command(context_settings={"ignore_unknown_options": True})
@click.argument("question", metavar="ID")
@click.argument("value", metavar="[JSON]", default="null")
@json_option
def answer(question: str, value: str, as_json: bool) -> None:
    """Answer a run's question, or go on from a breakpoint.

    `edged status` shows the question and its ID. The answer is JSON, such as true or 12, or a plain
    word.
    """
    _resume("answer", "Answered", as_json, question=question, value=read_value(value))


@commands.command()
@click.argument("run_id", metavar="RUN")
@click.option("--happened/--not-happened", default=None, help="What you found at the device.")
@click.option("--call", metavar="KEY", help="Which call, if several are in doubt.")
@click.option(
    "--result", metavar="JSON", help="What it would have returned, if the tool returns anything."
)
@json_option
def resolve(
    run_id: str, happened: bool | None, call: str | None, result: str | None, as_json: bool
) -> None:
    """Say whether a call in doubt happened.

    A call is in doubt when it must not be repeated, and a crash or a lost reply hides whether the
    device acted on it. Look at the device first. With --happened, the run goes on after the call.
    With --not-happened, the call is tried again.
    """
    if happened is None:
        raise click.UsageError("look at the device, and then give --happened or --not-happened")
    given = result and read_json(result, "--result")
    _resume("resolve", "Resolved", as_json, run=run_id, happened=happened, call=call, result=given)


def _resume(method: str, verb: str, as_json: bool, /, **params: Json) -> None:
    run = fetch_or_print(RunSummary, method, as_json, **params)
    say(f"{verb}. `{terminal.program.get()} follow {run.id}` shows what happens next.")
