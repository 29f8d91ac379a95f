"""Commands for what the decider learns from operators."""

import click

from edged.cli.common import Commands, daemon, json_option, print_json, print_table, report
from edged.core.data import shorten

commands = Commands()


@commands.command()
@click.argument("run_id", metavar="RUN")
@click.option("--choice", metavar="NAME", help="The right choice, if it was another.")
@click.option("--none", is_flag=True, help="No choice fits.")
@click.option("--seq", type=click.IntRange(1), help="Which decision, if the run made several.")
@json_option
def confirm(run_id: str, as_json: bool, **verdict: object) -> None:
    """Confirm or correct a run's decision, for later ones to learn from."""
    case = daemon().call("confirm", run=run_id, **verdict)
    report(
        f"{case['topic']} has learnt that this means {case['choice'] or 'none of its choices'}.",
        case,
        as_json,
    )


@commands.command()
@json_option
def cases(as_json: bool) -> None:
    """List the cases that have been confirmed."""
    found = daemon().call("cases")
    if as_json:
        print_json(found)
        return
    rows = [
        (one["id"], one["topic"], one["choice"] or "(none)", one["by"], shorten(one["text"], 100))
        for one in found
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
    """Forget a confirmed case."""
    report("Forgotten.", daemon().call("forget", case=case), as_json)
