"""What the commands share: the site file, the daemon, input, output and exit codes."""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any

import click
import msgspec

from edged.core.data import Json, Values, printable
from edged.core.errors import Invalid
from edged.site.paths import find_site_file, locate
from edged.transports.client import DaemonClient, View, as_view
from edged.transports.socket.client import Client
from edged.views import terminal
from edged.views.runs import RunSummary
from edged.views.terminal import COLOURS


class ExitCode(IntEnum):
    OK = 0
    FAILED = 1
    INVALID = 2
    NEEDS_PERSON = 3
    ESCALATED = 4

    @classmethod
    def of(cls, run: RunSummary) -> "ExitCode":
        if run.status == "completed":
            return cls.ESCALATED if run.outcome in ("escalated", "unknown") else cls.OK
        return cls.NEEDS_PERSON if run.status == "waiting" else cls.FAILED


def _remember(ctx: click.Context, _option: click.Parameter, value: Path | None) -> None:
    if value:
        ctx.meta["config"] = value


config_option = click.option(
    "-c",
    "--config",
    type=click.Path(path_type=Path),
    expose_value=False,
    callback=_remember,
    help="The site file. [default: $EDGED_CONFIG, ./edged.yaml, /etc/edged/edged.yaml]",
)


def _remember_board(ctx: click.Context, _option: click.Parameter, value: str | None) -> None:
    if value is not None:
        if not value:  # as from an empty variable, which must not mean this machine
            raise click.BadParameter("it is empty")
        ctx.meta["board"] = value
        terminal.program.set(f"edged --board {shlex.quote(value)}")


board_option = click.option(
    "--board",
    metavar="NAME",
    expose_value=False,
    callback=_remember_board,
    help="Do it on this board, through the broker.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
note_option = click.option("--note", default="", help="A note for the audit trail.")


class Commands(click.Group):
    """A section of the command line. Its commands take `-c` after their name too.

    With `on_boards`, they only call the daemon, and so they take `--board`.
    """

    def __init__(self, *args: Any, on_boards: bool = False, **options: Any):
        super().__init__(*args, **options)
        self._on_boards = on_boards

    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        super().add_command(config_option(board_option(cmd) if self._on_boards else cmd), name)


def named_board() -> str | None:
    board: str | None = click.get_current_context().meta.get("board")
    return board


def named_site_file() -> Path | None:
    named = click.get_current_context().meta.get("config") or os.environ.get("EDGED_CONFIG")
    return Path(named) if named else None


def site_file() -> Path:
    return find_site_file(named_site_file())


def connect() -> DaemonClient:
    if board := named_board():
        from edged.desk.client import BoardClient
        from edged.desk.settings import Desk

        return BoardClient(Desk.load(site_file()), board)
    return click.get_current_context().with_resource(Client(locate(site_file()).socket))


def fetch_or_print(view: type[View], method: str, as_json: bool, /, **params: Json) -> View:
    """Call the daemon. With `as_json`, print just what it sent, and end the command."""
    result = connect().call(method, **params)
    if as_json:
        print_json(result)
        sys.exit(ExitCode.OK)
    return as_view(result, view)


def read_json(text: str, what: str) -> Json:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Invalid(
            f'{what} is not JSON ({error}); quote it for the shell, as in \'{{"key": "text"}}\''
        ) from None


def read_object(texts: Iterable[str], what: str) -> Values:
    """JSON objects and `KEY=VALUE` pairs, merged. A VALUE that is not JSON is text."""
    values: Values = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if equals and key.replace("-", "_").isidentifier():
            values[key] = read_value(value)
        elif text.lstrip().startswith("{"):
            values |= read_json(text, what)
        else:
            raise Invalid(f"{what} must be KEY=VALUE or a JSON object, not '{text}'")
    return values


def read_value(text: str) -> Json:
    """A bare word is text. What starts as JSON must be JSON."""
    try:
        return read_json(text, "the value")
    except Invalid:
        if text.lstrip().startswith(("{", "[", '"')):
            raise
        return text.encode(errors="replace").decode()


def print_json(value: Json, *, one_line: bool = False) -> None:
    click.echo(json.dumps(msgspec.to_builtins(value), indent=None if one_line else 2))


def say(text: str) -> None:
    click.echo(printable(text))


def print_result(text: str, as_json: bool, result: Json = None) -> None:
    """Say that something was done, in words or as JSON."""
    if as_json:
        print_json(result or {})
    else:
        say(text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold", no_wrap=heading in ("ID", "RUN"))
    for row in rows:
        cells = ("" if cell is None else printable(" ".join(str(cell).split())) for cell in row)
        table.add_row(*(Text(cell, COLOURS.get(cell, "")) for cell in cells))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(table if table.row_count else Text(empty))
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def when(timestamp: str) -> str:
    return timestamp[:19].replace("T", " ")
