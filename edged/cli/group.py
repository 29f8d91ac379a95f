"""The commands, in the sections of `edged --help`."""

import click

from edged.cli import (
    approvals,
    cases,
    daemon,
    encryption,
    evals,
    fleet,
    inspect,
    models,
    runs,
    setup,
    store,
    switches,
    versions,
    why,
)
from edged.cli.common import board_option, config_option, named_board
from edged.core import __version__

_SECTIONS = {
    "Set up": (setup, models),
    "Test a workflow": (evals,),
    "The daemon": (daemon, versions),
    "Runs": (runs,),
    "Inspect": (why, inspect),
    "Many boards": (fleet,),
    "Answer a run that is waiting": (approvals,),
    "Allow or stop writes": (switches,),
    "Teach the model": (cases,),
    "The store": (store, encryption),
}


class _Edged(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, modules in _SECTIONS.items():
            with formatter.section(title):
                commands = [one for module in modules for one in module.commands.commands.items()]
                formatter.write_dl(
                    [(f"{name:<11}", command.get_short_help_str(75)) for name, command in commands]
                )


@click.group(
    cls=_Edged, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, message="edged %(version)s")
@config_option
@board_option
def cli() -> None:
    """Keeps unattended boards and robots working.

    Try `edged demo` first. `edged COMMAND --help` explains a command.
    """
    name = click.get_current_context().invoked_subcommand or ""
    if named_board() and not any(one.name == "board" for one in cli.commands[name].params):
        raise click.UsageError(f"`edged {name}` works only on this machine, and not with --board")


for _modules in _SECTIONS.values():
    for _module in _modules:
        cli.commands.update(_module.commands.commands)
