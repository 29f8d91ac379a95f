"""Commands for the cases that operators confirm, from which later decisions learn."""

import click

from edged.cli.common import (
    Commands,
    connect,
    fetch_or_print,
    json_option,
    print_result,
    print_table,
    say,
)
from edged.core.data import shorten
from edged.views.site import Confirmation, ConfirmedCase

commands = Commands(on_boards=True)


@commands.command()
@click.argument("run_id", metavar="RUN")
@click.option("--choice", metavar="NAME", help="The right choice, if it was another.")
@click.option("--none", is_flag=True, help="No choice fits.")
@click.option("--seq", type=click.IntRange(1), help="Which decision, if the run made several.")
@json_option
def confirm(run_id: str, as_json: bool, **verdict: object) -> None:
    """Confirm or correct a run's decision, so that later ones learn from it."""
    case = fetch_or_print(Confirmation, "confirm", as_json, run=run_id, **verdict)
    say(f"{case.topic} has learnt that this means {case.choice or 'none of its choices'}.")


@commands.command()
@json_option
def cases(as_json: bool) -> None:
    """List the decisions that have been confirmed."""
    rows = [
        (one.id, one.topic, one.choice or "(none)", one.by, shorten(one.text, 100))
        for one in fetch_or_print(list[ConfirmedCase], "cases", as_json)
    ]
    print_table(
        ["ID", "DECISION", "CHOICE", "BY", "EVIDENCE"],
        rows,
        "There are none. `edged confirm RUN` adds one.",
    )


@commands.command()
@click.argument("case", metavar="ID")
@json_option
def forget(case: str, as_json: bool) -> None:
    """Forget a confirmed decision, by its ID in `edged cases`."""
    connect().call("forget", case=case)
    print_result("Forgotten.", as_json)
