"""Commands for the store: the SQLite file that holds runs, limits and the audit trail."""

from pathlib import Path

import click

from edged.cli.common import (
    Commands,
    connect,
    fetch_or_print,
    json_option,
    named_board,
    print_result,
    say,
)
from edged.views.site import RunCount

commands = Commands(on_boards=True)


@commands.command()
@click.argument("path", type=click.Path(path_type=Path))
@json_option
def backup(path: Path, as_json: bool) -> None:
    """Copy the store to a new file, while the daemon runs.

    The daemon writes the file, so its user must be allowed to.
    """
    if named_board() and not path.is_absolute():
        raise click.UsageError("with --board, PATH is on the board, and must be absolute")
    connect().call("backup", path=str(path.absolute()))
    print_result(f"The store is copied to {path}.", as_json, {"path": str(path.absolute())})


@commands.command()
@json_option
def acknowledge(as_json: bool) -> None:
    """Accept that the store was lost, and allow writes again.

    A lost store takes with it the counts of limits, and any call in doubt. Check the devices first.
    """
    connect().call("acknowledge")
    print_result("Writes are allowed again. Limits start from zero.", as_json)


@commands.group(cls=Commands, on_boards=True)
def thread() -> None:
    """Prune, copy or delete a thread.

    A thread is a series of runs that share their state: see `edged run --thread`.
    """


@thread.command()
@click.argument("name")
@click.option(
    "--keep",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    help="How many of its latest runs to keep.",
)
@json_option
def prune(name: str, keep: int, as_json: bool) -> None:
    """Delete a thread's earlier runs. Its state stays as it is."""
    count = fetch_or_print(RunCount, "thread.prune", as_json, thread=name, keep=keep)
    say(f"Runs dropped: {count.runs}.")


@thread.command()
@click.argument("name")
@click.argument("to")
@json_option
def copy(name: str, to: str, as_json: bool) -> None:
    """Copy a thread, with its history, to a new name."""
    count = fetch_or_print(RunCount, "thread.copy", as_json, thread=name, to=to)
    say(f"Runs copied: {count.runs}.")


@thread.command()
@click.argument("name")
@json_option
def delete(name: str, as_json: bool) -> None:
    """Delete a thread and all its runs."""
    count = fetch_or_print(RunCount, "thread.delete", as_json, thread=name)
    say(f"Runs dropped: {count.runs}.")
