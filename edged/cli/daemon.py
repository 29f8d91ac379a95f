"""Commands that run the daemon, or change it as a whole."""

import sys
from typing import Literal

import click
from msgspec import structs

from edged.cli.common import (
    Commands,
    ExitCode,
    board_option,
    connect,
    fetch_or_print,
    json_option,
    named_site_file,
    read_object,
    say,
    site_file,
)
from edged.cli.serve import run_daemon
from edged.core.data import Values, pairs
from edged.views.site import Reloaded

commands = Commands()


@commands.command()
@click.option(
    "--log",
    "form",
    type=click.Choice(["text", "json"]),
    default="text",
    help="The format of its log, on standard error.",
)
def serve(form: Literal["text", "json"]) -> None:
    """Run the daemon in the foreground, until Ctrl-C or SIGTERM."""
    run_daemon(named_site_file(), form)


@commands.command()
@click.option("--local", is_flag=True, help="Leave a deployed version for the board's own files.")
@board_option
@json_option
def reload(local: bool, as_json: bool) -> None:
    """Have the daemon load its changed files.

    If any file has an error, nothing changes.
    """
    changes = structs.asdict(fetch_or_print(Reloaded, "reload", as_json, local=local or None))
    say("Reloaded.")
    for kind, names in changes.items():
        if names:
            say(f"  {kind}: {', '.join(names)}")


@commands.command()
@click.argument("values", nargs=-1, metavar="[KEY=VALUE]...")
@board_option
@json_option
def simulate(values: tuple[str, ...], as_json: bool) -> None:
    """Show or change the state of the simulated devices.

    The keys are those under `simulated.state` in the site file, as in `edged simulate hung=true`.
    """
    say(pairs(fetch_or_print(Values, "simulate", as_json, values=read_object(values, "a value"))))


@commands.command()
@board_option
def tell() -> None:
    """Send a test notification to every recipient in the site file."""
    connect().call("tell")
    say("Queued. `edged status` warns of any that cannot be delivered.")


@commands.command()
@click.option(
    "--all", "everything", is_flag=True, help="Every output, not only those left in a pulse."
)
def safe(everything: bool) -> None:
    """Return GPIO outputs to their safe level, while the daemon is stopped.

    A daemon that is killed during a pulse leaves its output on. The systemd unit runs this for you.
    """
    import asyncio

    from edged import daemon

    problems = asyncio.run(daemon.make_safe(site_file(), everything=everything))
    for name, problem in problems.items():
        say(f"{name}: {problem or 'at its safe level'}")
    if not problems:
        say("No output is known." if everything else "No output was left in a pulse.")
    sys.exit(ExitCode.FAILED if any(problems.values()) else ExitCode.OK)
