"""Commands for the boards that share a broker."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from edged.cli.common import (
    Commands,
    ExitCode,
    json_option,
    print_json,
    print_table,
    say,
    site_file,
)
from edged.core.errors import Invalid, Refused
from edged.site.operators import FINGERPRINT, PublicKey
from edged.views.fleet import Board, FaultCounts
from edged.views.terminal import line

if TYPE_CHECKING:
    from edged.desk.rollout import Outcome, Waves
    from edged.desk.session import Session

T = TypeVar("T")

commands = Commands()

_COLOURS = {
    "current": "green",
    "deployed": "green",
    "revoked": "green",
    "waiting": "yellow",
    "moving": "yellow",
}


def _at_the_desk(work: Callable[["Session"], Awaitable[T]]) -> T:
    """Do `work` with a connection to the broker, once all its boards are known."""
    import asyncio

    from edged.desk.session import connect
    from edged.desk.settings import Desk

    async def connected() -> T:
        async with connect(Desk.load(site_file())) as session:
            await session.survey()
            return await work(session)

    return asyncio.run(connected())


async def _all_boards(session: "Session") -> list[Board]:
    return session.boards.all()


@commands.group(cls=Commands, invoke_without_command=True)
@json_option
def fleet(as_json: bool) -> None:
    """List the boards on the MQTT broker, or enroll or deploy to them."""
    if command := click.get_current_context().invoked_subcommand:
        if as_json:
            raise click.UsageError(f"put --json after '{command}'")
        return
    boards = _at_the_desk(_all_boards)
    if as_json:
        print_json(boards)
        return
    headings = ["BOARD", "STATE", "VERSION", "SITE", "INCIDENTS", "APPROVALS", "PROBLEMS"]
    rows = map(_row, sorted(boards, key=lambda one: one.urgency))
    print_table(headings, rows, "No board has published on this broker, under this prefix.")
    if (counts := FaultCounts.of(boards)).causes:
        say("")
        _print_faults(counts)
    if strangers := sum(one.trust == "not enrolled" for one in boards):
        say(f"\n{strangers} not enrolled, and so not verified: see `edged fleet enroll`.")


def _row(board: Board) -> Sequence[str]:
    running, change = board.site_version, board.site_change
    site = [
        running.name + " on trial" * (running.stage == "trial") if running else "",
        f"({change.name} {change.stage})" if change else "",
    ]
    waits = [f"{one.kind} (run {one.run})" for one in board.waits]
    return (
        board.name,
        "online" if board.online else "offline",
        board.version,
        " ".join(filter(None, site)),
        ", ".join(f"{one.workflow} ({one.outcome or 'new'})" for one in board.incidents),
        ", ".join([*(f"{one.tool} ({one.id})" for one in board.approvals), *waits]),
        "; ".join(board.problems),
    )


@fleet.command()
@json_option
def faults(as_json: bool) -> None:
    """Count the last 30 days' faults, by cause and by version of the site."""
    counts = FaultCounts.of(_at_the_desk(_all_boards))
    print_json(counts) if as_json else _print_faults(counts)


def _print_faults(counts: FaultCounts) -> None:
    causes = [
        (
            one.cause,
            one.faults,
            one.boards,
            ", ".join(f"{name or 'unknown'}: {count}" for name, count in one.by_version.items()),
        )
        for one in counts.causes
    ]
    print_table(["CAUSE", "FAULTS", "BOARDS", "BY SITE VERSION"], causes, "There is no fault.")
    say("")
    versions = [
        (one.site_version or "unknown", one.faults, one.boards, one.running)
        for one in counts.versions
    ]
    print_table(["SITE VERSION", "FAULTS", "BOARDS", "RUNNING ON"], versions, "No board has said.")


@fleet.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--fingerprint", help="What `edged keys` prints on the board. For one NAME.")
@click.option("--yes", is_flag=True, help="Accept new boards' keys without being asked.")
def enroll(names: tuple[str, ...], fingerprint: str | None, yes: bool) -> None:
    """Accept the keys of boards. With no NAME, of all the new ones.

    A key that has changed is accepted only with --fingerprint.
    """
    if fingerprint and len(names) != 1:
        raise click.UsageError("--fingerprint goes with one NAME")

    async def offers(session: "Session") -> "tuple[Session, dict[str, str | None]]":
        new = (one.name for one in session.boards.all() if one.trust == "not enrolled")
        return session, {name: session.boards.offered_key(name) for name in names or new}

    from edged.desk.enrolment import acceptable

    session, offered = _at_the_desk(offers)
    keys = acceptable(session.desk.known, offered, fingerprint, are_named=bool(names))
    if not keys:
        say("There is no new key to enroll.")
        return
    print_table(
        ["BOARD", "FINGERPRINT"], [(name, key.fingerprint) for name, key in keys.items()], ""
    )
    if not (fingerprint or yes):
        if not sys.stdin.isatty():
            raise Refused("nothing was enrolled; compare the fingerprints, and add --yes")
        click.confirm("Does `edged keys` on each board print the same?", abort=True)
    session.desk.known.update(keys)
    say(f"Enrolled {len(keys)} in {session.desk.known.file}.")


@fleet.command()
@click.argument("name")
def forget(name: str) -> None:
    """Stop trusting a board's key, and take the board off the broker's list."""
    from edged.desk.rollout import topics_of_order

    async def remove(session: "Session") -> None:
        if name not in session.boards.names:
            session.desk.known.key_of(name)  # which raises, and suggests a name
        session.desk.known.update({name: None})
        await session.clear(name, ["state", "online", "mark", *topics_of_order()])

    _at_the_desk(remove)
    say(f"Forgot {name}. Close its account at the broker too.")


@fleet.command()
@click.argument("key", metavar="FINGERPRINT|FILE.pub")
@json_option
def revoke(key: str, as_json: bool) -> None:
    """Revoke an operator's key on every enrolled board, for good."""
    from edged.desk import revocation

    if not FINGERPRINT.fullmatch(fingerprint := key):
        try:
            fingerprint = PublicKey.of(Path(key).read_text("utf-8-sig")).fingerprint
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise Invalid(f"'{key}' is no fingerprint, and no public key's file: {cause}") from None
    results = _at_the_desk(lambda session: revocation.revoke(session, fingerprint))
    if as_json:
        print_json(results)
    else:
        rows = [(one.board, one.result, one.reason) for one in results]
        print_table(["BOARD", "RESULT", "REASON"], rows, "No board is enrolled.")
    sys.exit(ExitCode.FAILED if any(one.result == "refused" for one in results) else ExitCode.OK)


@fleet.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--to", multiple=True, metavar="NAME|LABEL", help="[default: all in fleet.yaml]")
@click.option("--canary", multiple=True, metavar="NAME|LABEL", help="Boards that go first.")
@click.option("--no-canary", is_flag=True, help="Have none go first.")
@click.option("--move", is_flag=True, help="The files are meant to name another broker.")
@click.option("--dry-run", is_flag=True, help="Say what would go where, and send nothing.")
@json_option
def deploy(
    folder: Path,
    to: tuple[str, ...],
    canary: tuple[str, ...],
    no_canary: bool,
    move: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Send a folder of site files to boards, canaries first.

    Each board checks the files and runs their cases. It then switches to them, and rolls back by
    itself unless it stays healthy and reaches the broker again. A failure stops the rest.
    """
    from edged.desk.plan import Plan
    from edged.desk.rollout import Rollout

    if canary and no_canary:
        raise click.UsageError("give --canary or --no-canary, and not both")
    if move and not no_canary:
        raise click.UsageError("a board that moves cannot report here, so --move needs --no-canary")
    plan = Plan.read(folder)

    async def roll_out(session: "Session") -> "list[Outcome]":
        enrolled = session.desk.known.keys
        rollout = Rollout(session, plan, targets := plan.select(to, enrolled), move=move)
        named = plan.select(wanted, enrolled) if (wanted := canary or plan.spec.canaries) else []
        canaries = set(named) & set(targets)
        if canary and not canaries:
            raise Invalid("no --canary is among the boards to deploy to")
        waves = rollout.waves(() if no_canary else canaries or None)
        if dry_run and as_json:
            print_json({"version": plan.name, "files": list(plan.templates), "waves": waves})
        elif not as_json:
            _print_waves(plan.name, len(plan.templates), waves)
            if dry_run:
                click.echo(line("files", "\n".join(plan.templates)))
        return [] if dry_run else await rollout.run(waves, (lambda _: None) if as_json else _print)

    outcomes = _at_the_desk(roll_out)
    failed, unsent = (
        any(one.failed for one in outcomes),
        [one for one in outcomes if one.result == "not sent"],
    )
    if as_json and not dry_run:
        print_json({"version": plan.name, "boards": outcomes})
    elif failed:
        say(f"The deploy has stopped. It was not sent to {len(unsent)} board(s).")
    sys.exit(ExitCode.FAILED if failed else ExitCode.OK)


def _print_waves(version: str, files: int, waves: "Waves") -> None:
    click.echo(line("version", f"{version}, of {files} file(s)"))
    groups = {"canaries": waves.canaries, "then": waves.rest, "offline": waves.offline}
    for label, names in groups.items():
        if names:
            more = f" and {len(names) - 20:,} more" * (len(names) > 20)
            click.echo(line(label, ", ".join(names[:20]) + more))


def _print(outcome: "Outcome") -> None:
    label = {"rolled back": "failed", "no answer": "failed"}.get(outcome.result, outcome.result)
    how = f" {outcome.result}" * (label != outcome.result)
    text = f"{outcome.board}{how}" + f": {outcome.reason}" * bool(outcome.reason)
    click.echo(line(label, text, _COLOURS.get(outcome.result, "red")))


@commands.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option("--fleet", "of_fleet", is_flag=True, help="Show the fleet, even beside a daemon.")
def console(port: int, of_fleet: bool) -> None:
    """Serve a web page for the fleet, or for this board, on loopback.

    It prints an address with a token. Anyone who has that address can act as you.
    """
    from edged.console import run_console

    run_console(site_file(), port, of_fleet=of_fleet, announce=say)
