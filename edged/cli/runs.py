"""Commands that start runs and steer them."""

import sys
from collections.abc import Callable
from typing import NoReturn

import click

from edged.cli.common import Commands, ExitCode, connect, json_option, print_json, read_object, say
from edged.core.data import Json, Values
from edged.core.errors import Invalid, Refused
from edged.transports.client import DaemonClient, as_view
from edged.views import terminal
from edged.views.events import decode_event
from edged.views.runs import RunDetail, RunSummary

commands = Commands(on_boards=True)

detach_option = click.option(
    "--detach", is_flag=True, help="Print the run's id, and do not follow it."
)
dry_run_option = click.option(
    "--dry-run",
    is_flag=True,
    help="Make the reads but no write, and say what the policy would do with each write.",
)


@commands.command()
@click.argument("name")
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="JSON",
    help="Its inputs: a JSON object, or KEY=VALUE.",
)
@click.option("--thread", metavar="ID", help="Continue from the state of this thread's last run.")
@dry_run_option
@detach_option
@click.option(
    "--tool",
    "tools",
    multiple=True,
    metavar="PATTERN",
    help="Let it use only tools that match, such as 'modem.*'.",
)
@click.option("--break-before", multiple=True, metavar="NODE", help="Pause before this node.")
@click.option("--break-after", multiple=True, metavar="NODE", help="Pause after this node.")
@click.option(
    "--durability",
    type=click.Choice(["sync", "async", "exit"]),
    help="Save each step before the next, in the background, or at the end.",
)
@click.option("--tag", "tags", multiple=True, help="A tag for its events.")
@click.option(
    "--metadata",
    multiple=True,
    metavar="JSON",
    help="Data for its events: a JSON object, or KEY=VALUE.",
)
@json_option
def run(
    name: str,
    inputs: tuple[str, ...],
    tools: tuple[str, ...],
    metadata: tuple[str, ...],
    detach: bool,
    as_json: bool,
    **options: object,
) -> None:
    """Run a workflow, and show its progress until it ends or needs a person.

    NAME is a workflow in the site file. The exit code is 0 if it ends well, 1 if it fails, 3 if it
    is waiting for a person, and 4 if it gives up. Ctrl-C does not stop the run. Use
    `edged cancel` for that.
    """
    given = {
        "inputs": read_object(inputs, "--input"),
        "metadata": read_object(metadata, "--metadata"),
    }
    client = connect()
    started = client.fetch(
        RunSummary, "run", workflow=name, tools=tools or None, **given, **options
    )
    _follow_new(client, started, detach, as_json)


@commands.command()
@click.argument("tool")
@click.argument("args", nargs=-1, metavar="[KEY=VALUE | JSON]...")
@click.option(
    "--args",
    "--input",
    "more",
    multiple=True,
    metavar="JSON",
    help="The arguments, as a JSON object.",
)
@dry_run_option
@json_option
def call(
    tool: str, args: tuple[str, ...], more: tuple[str, ...], dry_run: bool, as_json: bool
) -> None:
    """Call one tool of a device, if the policy allows it.

    For example: edged call relay.pulse duration=500ms. `edged tools` lists the tools.
    """
    given = read_object([*more, *args], "an argument")
    client = connect()
    started = client.fetch(RunSummary, "call", tool=tool, args=given, dry_run=dry_run)
    result = _follow_own(client, started.id, quiet=True)
    if (ended := as_view(result, RunDetail)).status == "waiting":
        _exit_with(result, as_json)
    if ended.outcome != "done":
        raise Refused(f"{ended.reason} ({ended.error.code if ended.error else ended.status})")
    made = ended.calls[-1]
    if as_json:
        print_json(made if made.status == "dry" else ended.output)
    else:
        click.echo(terminal.call_line(made))


@commands.command()
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@click.option("--dry-run", is_flag=True, help="Show the call, and do not make it.")
@json_option
def do(words: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Have the model turn a request in plain words into a call.

    For example: edged do "switch the fan off". The policy judges the call like any other, and by
    default a write waits for approval. If the model is not sure, nothing is done.
    """
    text = " ".join(" ".join(words).encode(errors="replace").decode().split())
    if not text:
        raise Invalid('say what to do, as in: edged do "set the fan to 60 percent"')
    client = connect()
    started = client.fetch(RunSummary, "do", text=text, dry_run=dry_run)
    _exit_with(_follow_own(client, started.id, quiet=as_json), as_json)


@commands.command()
@click.argument("run_id", metavar="RUN")
@click.option(
    "--after",
    type=click.IntRange(0),
    default=0,
    metavar="SEQ",
    help="Skip the events up to this sequence number.",
)
@click.option(
    "--type",
    "types",
    multiple=True,
    help="Only these events, such as update, values, token or custom.",
)
@click.option("--to-end", is_flag=True, help="Keep following while it waits for a person.")
@json_option
def follow(run_id: str, after: int, types: tuple[str, ...], to_end: bool, as_json: bool) -> None:
    """Print a run's events, until it ends or needs a person."""
    wanted = types or (None if as_json else terminal.TYPES)
    on_event = (lambda event: print_json(event, one_line=True)) if as_json else _printer()
    ended = connect().call(
        "follow",
        on_event,
        run=run_id,
        after=after,
        types=wanted,
        until="ended" if to_end else "person",
    )
    if as_json:
        sys.exit(ExitCode.of(as_view(ended, RunSummary)))
    _exit_with(ended, as_json)


@commands.command()
@click.argument("run_id", metavar="RUN")
@click.option(
    "--at",
    type=click.IntRange(0),
    metavar="SEQ",
    help="A checkpoint from `edged history`. By default, the last with work to do.",
)
@click.option(
    "--set",
    "update",
    multiple=True,
    metavar="JSON",
    help="Change the state first: a JSON object, or KEY=VALUE.",
)
@click.option("--live", is_flag=True, help="Really write to devices.")
@detach_option
@json_option
def fork(
    run_id: str, at: int | None, update: tuple[str, ...], live: bool, detach: bool, as_json: bool
) -> None:
    """Start a new run from a checkpoint of an earlier one.

    It writes to no device unless you give --live.
    """
    edits = read_object(update, "--set")
    client = connect()
    started = client.fetch(RunSummary, "fork", run=run_id, at=at, update=edits, live=live)
    _follow_new(client, started, detach, as_json)


@commands.command()
@click.argument("run_id", metavar="RUN")
@json_option
def cancel(run_id: str, as_json: bool) -> None:
    """Stop a run.

    A write that has begun is finished, and the workflow's `finally` node runs. A second cancel
    stops that too.
    """
    client = connect()
    cancelled = client.fetch(RunSummary, "cancel", run=run_id)
    ended = _print_run(client.call("follow", run=cancelled.id, types=[], until="person"), as_json)
    sys.exit(ExitCode.NEEDS_PERSON if ended.status == "waiting" else ExitCode.OK)


def _follow_new(client: DaemonClient, started: RunSummary, detach: bool, as_json: bool) -> None:
    if detach and as_json:
        print_json(client.call("show", run=started.id))
    elif detach:
        say(started.id)
    else:
        if not as_json:
            label = "dry run" if started.dry_run else "run"
            click.echo(terminal.line(label, f"{started.id} of {started.workflow}"))
        _exit_with(_follow_own(client, started.id, quiet=as_json), as_json)


def _follow_own(client: DaemonClient, run_id: str, *, quiet: bool) -> Json:
    """Ctrl-C stops only the following, and must not be taken for having stopped the run."""
    try:
        return client.call(
            "follow", _printer(), run=run_id, types=[] if quiet else terminal.TYPES, until="person"
        )
    except KeyboardInterrupt:
        raise Refused(
            f"run {run_id} carries on in the daemon; "
            f"`{terminal.program.get()} cancel {run_id}` stops it"
        ) from None


def _printer() -> Callable[[Values], None]:
    printer = terminal.EventPrinter()
    return lambda event: printer(decode_event(event))


def _exit_with(result: Json, as_json: bool) -> NoReturn:
    sys.exit(ExitCode.of(_print_run(result, as_json)))


def _print_run(result: Json, as_json: bool) -> RunDetail:
    ended = as_view(result, RunDetail)
    if as_json:
        print_json(result)
    else:
        click.echo("\n".join(terminal.result_lines(ended)))
    return ended
