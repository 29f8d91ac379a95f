"""The commands that say what is wrong with a board, and what is known of such faults."""

import os
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sized
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click
import msgspec

from edged.cli.common import (
    Commands,
    ExitCode,
    board_option,
    connect,
    fetch_or_print,
    json_option,
    named_board,
    named_site_file,
    print_json,
    say,
)
from edged.core.clock import Clock
from edged.core.data import printable
from edged.core.errors import EdgedError, Invalid
from edged.site.paths import DEFAULT_FILES
from edged.syntax import seconds
from edged.views.related import Related
from edged.views.terminal import line

if TYPE_CHECKING:
    from edged.diagnosis.analysis import Analysis
    from edged.diagnosis.findings import Diagnosis, Finding
    from edged.site.site import Site

T = TypeVar("T")

commands = Commands()

_MANY_LINES = 20_000
_CITED = 3
_WIDTH = 100


@commands.command()
@click.option(
    "--file",
    type=click.Path(allow_dash=True, readable=False),
    help="A log to read in place of the board's own, or - for standard input.",
)
@click.option("--since", metavar="DURATION", help="Read only this much of the journal, as in 2h.")
@click.option("--no-model", is_flag=True, help="Use the rules alone.")
@click.option("--record-normal", is_flag=True, help="Record this log's lines as normal here.")
@click.option("--no-normal", is_flag=True, help="Count the lines that were recorded as normal.")
@board_option
@json_option
def why(
    file: str | None,
    since: str | None,
    no_model: bool,
    record_normal: bool,
    no_normal: bool,
    as_json: bool,
) -> None:
    """Say what is wrong with this board, or in a log."""
    if named_board():
        if file or record_normal or no_normal:
            raise click.UsageError("--file, --record-normal and --no-normal cannot go with --board")
        _ask_board(_window(since, of_journal=True), as_json)
        return
    from edged.devices.board import Board
    from edged.diagnosis import logs
    from edged.diagnosis.analysis import Analysis
    from edged.diagnosis.catalogue import Catalogue

    site, notes = _site()
    board = (site and site.board()) or Board()
    window = _window(since, of_journal=file is None and not board.log_file)
    catalogue = Catalogue(site.spec.why if site else None)
    if file is None:
        analysis = Analysis.of_board(catalogue, board, window, _progress)
        notes += ["the site's host is simulated, so this is not the real board"] * bool(
            board.readings
        )
    elif file == "-":
        log = logs.from_stream(sys.stdin.buffer, "standard input")
        analysis = Analysis.of_log(catalogue, log, _progress)
    else:
        analysis = Analysis.of_log(catalogue, logs.from_file(Path(file)), _progress)
    analysis.notes += notes
    if record_normal:
        _record(analysis, _normal_file(site), as_json)
        return
    if not no_normal:
        analysis.leave_out_normal(_normal_file(site))
    if not no_model:
        _ask_model(analysis, site)
    diagnosis = analysis.diagnosis().redacted(site.secrets.redact_fragment if site else str)
    cited = _cited(diagnosis) if site and site.spec.search else {}
    _print(diagnosis, cited, "the log" if file else "the board", as_json)
    sys.exit(ExitCode.FAILED if analysis.log_error else ExitCode.OK)


@commands.command()
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@click.option("--limit", type=click.IntRange(1, 100), default=3, show_default=True)
@board_option
@json_option
def search(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Search the site's notes and earlier incidents, by meaning."""
    found = fetch_or_print(Related, "search", as_json, text=" ".join(words), limit=limit)
    for label, text in found.lines():
        click.echo(line(label, text))
    if not (found.passages or found.incidents):
        say("No note and no earlier incident is like that.")


def _ask_board(since: float | None, as_json: bool) -> None:
    from edged.diagnosis.findings import Diagnosis

    diagnosis = connect().fetch(Diagnosis, "why", since=since)
    _print(diagnosis, _cited(diagnosis), "the board", as_json)
    if not as_json:
        say("Note: from afar, rules alone are used.")


def _cited(diagnosis: "Diagnosis") -> dict[str, Related]:
    """For its first findings, by cause. They are in the store, which only the daemon has open."""
    cited = {}
    try:
        for one in diagnosis.findings[:_CITED]:
            text = ". ".join([one.means, *(quote.text[:300] for quote in one.lines[:1])])
            cited[one.cause] = connect().fetch(Related, "search", text=text, limit=2)
    except EdgedError as error:
        if error.code != "not_found":
            click.echo(printable(f"The site's notes were not searched: {error.message}"), err=True)
    return cited


def _print(diagnosis: "Diagnosis", cited: dict[str, Related], subject: str, as_json: bool) -> None:
    if as_json:
        shown = msgspec.to_builtins(diagnosis)
        for one in (one for one in shown["findings"] if one["cause"] in cited):
            one["related"] = msgspec.to_builtins(cited[one["cause"]])
        print_json(shown)
    else:
        say("\n".join(_lines(diagnosis, cited, subject)))


def _site() -> "tuple[Site | None, list[str]]":
    """A broken site file that nobody named must not stand between a user and the answer."""
    named = named_site_file()
    if not (file := named or next(filter(os.path.exists, DEFAULT_FILES), None)):
        return None, []
    from edged.site.site import Site

    try:
        return Site.load(file, Clock()), []
    except Invalid as error:
        if named:
            raise
        return None, [f"the site file was not used: {error.message}"]


def _window(since: str | None, *, of_journal: bool) -> float | None:
    if since is None:
        return None
    if not of_journal:
        raise Invalid("--since is for the journal; for a file, pipe `tail` into --file -")
    try:
        return seconds(since)
    except ValueError as error:
        raise Invalid(f"--since: {error}") from None


def _normal_file(site: "Site | None") -> Path:
    from edged.diagnosis.service import NORMAL

    own = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "edged")
    return (site.paths.state_dir if site else own) / NORMAL


def _record(analysis: "Analysis", path: Path, as_json: bool) -> None:
    from edged.diagnosis import normal

    if analysis.log_error:
        raise analysis.log_error
    analysis.symptoms.clear()
    hidden = [one.cause for one in analysis.diagnosis().findings]
    added = normal.record(path, analysis.groups)
    if as_json:
        print_json({"path": str(path), "added": added, "hidden": hidden})
        return
    say(f"Recorded {added:,} more kind(s) of line as normal, in {path}.")
    if hidden:
        say(f"They showed {', '.join(hidden)}. If that is a real fault, delete the file.")


def _ask_model(analysis: "Analysis", site: "Site | None") -> None:
    import asyncio

    from edged.model.backends import open_model
    from edged.model.settings import ModelSettings

    settings = (site and site.spec.model) or ModelSettings(name="default")
    if problem := settings.problem():
        analysis.notes.append(f"rules alone were used: {problem}")
        return

    async def ask_model() -> None:
        async with open_model(settings, Clock()) as model:
            assert model is not None
            await analysis.ask_model(
                model, site.secrets.redact_fragment if site else str, _progress
            )

    asyncio.run(ask_model())


def _progress(items: Iterable[T], what: str) -> Iterable[T]:
    """On standard error. Where that is no terminal, only a long log gets any, in plain lines."""
    total = len(items) if isinstance(items, Sized) else None
    if sys.stderr.isatty() and total != 0:
        from rich.console import Console
        from rich.progress import track

        yield from track(items, what, total, console=Console(stderr=True), transient=True)
        return
    for done, item in enumerate(items, 1):
        if done % _MANY_LINES == 0:
            click.echo(f"{what}: {done:,}" + (f" of {total:,}" if total else ""), err=True)
        yield item


def _lines(diagnosis: "Diagnosis", cited: dict[str, Related], subject: str) -> Iterator[str]:
    for rank, finding in enumerate(diagnosis.findings, 1):
        basis = f"{finding.confidence:.0%}, by {finding.by}"
        yield f"{rank}. {finding.cause}: {finding.means} ({basis})"
        yield from _details(finding)
        for label, text in cited.get(finding.cause, Related()).lines():
            yield from _wrapped(f"{label.capitalize()}: {text}")
        yield ""
    read = f"{diagnosis.lines_read:,} line{'s' * (diagnosis.lines_read != 1)}"
    if diagnosis.findings:
        yield f"Read {read}."
    else:
        yield f"No known fault was found in {read}: {subject} looks healthy."
    yield from (f"Note: {note}" for note in diagnosis.notes)


def _details(finding: "Finding") -> Iterator[str]:
    if finding.follows:
        yield f"   It may be a consequence of {finding.follows}."
    yield from (f"   Reading: {one}" for one in finding.readings)
    if finding.lines:
        span = (
            f"at {finding.first}"
            if finding.first == finding.last
            else f"from {finding.first} to {finding.last}"
        )
        yield (
            f"   Seen in {finding.count:,} line{'s' * (finding.count != 1)}"
            + f", {span}" * bool(finding.first)
            + ":"
        )
        width = len(str(finding.lines[-1].number))
        yield from (f"     {one.number:>{width}} | {one.text}" for one in finding.lines)
    yield from _wrapped(f"Check: {finding.advice}")
    if finding.repair:
        yield f"   Repair: the workflow '{finding.repair}'"


def _wrapped(text: str) -> list[str]:
    indent = "   "
    return textwrap.wrap(
        text, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
