"""Commands for the versions of a site's files, and for a board's keys."""

import click

from edged.cli.common import (
    Commands,
    connect,
    fetch_or_print,
    json_option,
    named_board,
    print_json,
    print_table,
    say,
    site_file,
    when,
)
from edged.site.operators import PublicKey
from edged.transports.client import as_view
from edged.views import terminal
from edged.views.versions import Keys, SiteVersion, VersionDiff, VersionHistory

commands = Commands(on_boards=True)


@commands.group(cls=Commands, on_boards=True)
def config() -> None:
    """List, compare or go back to the versions of the site's files."""


@config.command()
@json_option
def history(as_json: bool) -> None:
    """List the versions that the daemon has kept, newest first."""
    found = fetch_or_print(VersionHistory, "config.history", as_json)
    rows = [
        (
            f"{one.no}{' *' * (one.no == found.running)}",
            one.name,
            when(one.time),
            one.origin,
            one.by.partition(" (SHA256:")[0],
            one.stage,
            one.reason,
        )
        for one in reversed(found.versions)
    ]
    print_table(
        ["NO", "NAME", "TIME (UTC)", "FROM", "BY", "RESULT", "REASON"], rows, "None is kept."
    )


@config.command()
@click.argument("old", required=False)
@click.argument("new", required=False)
@json_option
def diff(old: str | None, new: str | None, as_json: bool) -> None:
    """Compare two versions, each given by its number or name.

    With one, it is compared with what is running. With none, what is running is compared with the
    board's own files as they are now.
    """
    found = fetch_or_print(VersionDiff, "config.diff", as_json, old=old, new=new)
    if not found.diff:
        say(f"There is no difference between {found.old} and {found.new}.")
    else:
        say(f"From {found.old} to {found.new}:\n{found.diff.rstrip()}")


@config.command()
@click.argument("version", required=False)
@json_option
def rollback(version: str | None, as_json: bool) -> None:
    """Run an earlier version. By default, the last other one that worked.

    The board's own files are left as they are, and `edged reload` goes back to them.
    """
    made = fetch_or_print(SiteVersion, "config.rollback", as_json, version=version)
    if made.is_settled:
        say(f"Rolled back to {made.name}, which is now version {made.no}.")
    else:
        history = f"{terminal.program.get()} config history"
        say(f"{made.name} goes on trial as version {made.no}. `{history}` shows how that ends.")


@commands.group(cls=Commands, on_boards=True, invoke_without_command=True)
@json_option
def keys(as_json: bool) -> None:
    """Show the board's key and its operators', or rotate or revoke one."""
    if click.get_current_context().invoked_subcommand:
        return
    found = fetch_or_print(Keys, "keys", as_json)
    say(f"The board's key is {found.fingerprint}\n{found.key}\n")
    rows = [
        (one.name, one.fingerprint, "revoked" if one.revoked else ", ".join(one.rights))
        for one in found.operators
    ]
    listed = {one.fingerprint for one in found.operators}
    rows += [("", one, "revoked") for one in found.revoked if one not in listed]
    print_table(["OPERATOR", "FINGERPRINT", "RIGHTS"], rows, "The site file lists no operators.")


@keys.command()
@click.argument("key", metavar="OPERATOR|FINGERPRINT")
@json_option
def revoke(key: str, as_json: bool) -> None:
    """Refuse an operator's key on this board, for good."""
    fetch_or_print(Keys, "keys.revoke", as_json, key=key)
    say(f"Revoked {key}. No version of the site can bring it back.")


@keys.command()
@json_option
def rotate(as_json: bool) -> None:
    """Replace the board's own key. With --board, this desk enrolls the new one."""
    made = as_view(result := connect().call("keys.rotate"), Keys)
    if board := named_board():
        from edged.desk.settings import Desk

        Desk.load(site_file()).known.update({board: PublicKey.of(made.key)})
    if as_json:
        print_json(result)
    else:
        desks = "Other desks" if board else "Desks"
        say(f"The board's key is now {made.fingerprint}. {desks} must enroll it again.")
