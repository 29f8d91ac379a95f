"""Commands for trying edged, and for writing and checking its files. None needs a daemon."""

import os
import sys
from pathlib import Path

import click

from edged.cli.common import (
    Commands,
    ExitCode,
    json_option,
    named_site_file,
    print_json,
    say,
    site_file,
)
from edged.core.errors import Invalid, suggest
from edged.views.terminal import line

commands = Commands()


@commands.command()
@click.option("--no-model", is_flag=True, help="Do not download or use the model.")
@click.option(
    "--fault",
    type=click.Choice(["hung", "airlock", "leak"]),
    default="hung",
    help="The fault to simulate.",
)
@click.option(
    "--says", metavar="TEXT", help="Have the controller report its fault in your own words."
)
@click.option(
    "--stay", is_flag=True, help="Leave the daemon and the devices running, to try commands on."
)
@click.option("--fleet", is_flag=True, help="Start a broker, five boards and the console instead.")
def demo(no_model: bool, fault: str, says: str | None, stay: bool, fleet: bool) -> None:
    """Show a whole repair on simulated devices, and then `why` and `do`."""
    if fleet:
        from edged.demo.fleet import run_fleet_demo

        run_fleet_demo()
        return
    from edged.demo import run_demo

    run_demo(fault, says, with_model=not no_model, stay=stay)


@commands.command()
def init() -> None:
    """Write a first site file and a systemd unit for this board."""
    from edged.setup.starter import write_starter

    site, unit, _ = write_starter(named_site_file() or Path("edged.yaml"))
    say(f"Wrote {site}, with {unit.name} and a schema for editors beside it.")
    say("Edit it, and then try `edged doctor` and `edged serve`.")


@commands.command("import")
@click.argument("tool", type=click.Choice(["monit"]), metavar="monit")
@click.argument("file", type=click.Path(path_type=Path))
def import_(tool: str, file: Path) -> None:
    """Print a site file with the checks of a monit configuration.

    It follows `include`. Comments at its end list, by line, what could not be carried over.
    """
    from edged.setup.monit import import_monit

    imported = import_monit(file)
    click.echo(imported.site_file(), nl=False)
    checks, notes = len(imported.checks), len(imported.notes)
    remarks = f" Read the {notes} note{'s' * (notes > 1)} at the end." * bool(notes)
    click.echo(f"Imported {checks} check{'s' * (checks != 1)} from {tool}.{remarks}", err=True)


@commands.command()
@json_option
def check(as_json: bool) -> None:
    """Check the site file and its workflows for errors. It opens no device."""
    from edged.core.clock import Clock
    from edged.runtime import load_workflows, site_warnings
    from edged.site.site import Site

    site = Site.load(site_file(), Clock())
    workflows = load_workflows(site)
    notes = list(site_warnings(site, workflows))
    if as_json:
        print_json(
            {
                "site": str(site.file),
                "devices": list(site.devices),
                "workflows": list(workflows),
                "checks": list(site.checks),
                "notes": notes,
            }
        )
        return
    say(f"{site.file} is valid.")
    say(f"  devices:   {', '.join(site.devices) or 'none'}")
    if site.checks:
        say(f"  checks:    {', '.join(site.checks)}")
    say(f"  workflows: {', '.join(site.spec.workflows) or 'none'}")
    for note in notes:
        say(f"  note:      {note}")


@commands.command()
@click.option("--user", help="The daemon's user. [default: edged if there is one, or else you]")
@json_option
def doctor(user: str | None, as_json: bool) -> None:
    """Check this board's ports, permissions and model, and say what to fix."""
    from edged.setup.doctor import examine_board
    from edged.setup.service import Unit

    # The models that count are the service's, and not those of whoever runs this.
    unit, file = Unit(Path("/")), site_file()
    if unit.environment("EDGED_CONFIG") == str(file.absolute()):
        os.environ.setdefault("EDGED_MODELS", unit.environment("EDGED_MODELS") or "")
    findings = list(examine_board(file, user))
    if as_json:
        print_json([one._asdict() for one in findings])
    for one in [] if as_json else findings:
        colour = {"ok": "green", "warning": "yellow", "problem": "red"}[one.level]
        click.echo(
            line(
                one.level,
                f"{one.subject}: {one.text}" + f"\nfix: {one.fix}" * bool(one.fix),
                colour,
            )
        )
    if os.geteuid() and not as_json:
        say("Run it as root to see whether another user's process has a port open.")
    sys.exit(ExitCode.FAILED if any(one.level == "problem" for one in findings) else ExitCode.OK)


@commands.command()
@click.argument("name")
@json_option
def graph(name: str, as_json: bool) -> None:
    """Draw a workflow as a Mermaid flowchart."""
    from edged.core.clock import Clock
    from edged.graph import mermaid
    from edged.runtime import load_workflows
    from edged.site.site import Site

    workflows = load_workflows(Site.load(site_file(), Clock()))
    if name not in workflows:
        raise Invalid(f"no workflow '{name}'{suggest(name, workflows)}")
    drawing = mermaid(workflows[name].graph)
    if as_json:
        print_json({"workflow": name, "mermaid": drawing})
    else:
        click.echo(drawing, nl=False)


@commands.command()
@click.argument("kind", type=click.Choice(["site", "workflow", "profile", "cases"]))
def schema(kind: str) -> None:
    """Print the JSON Schema of a kind of file, for an editor."""
    from edged.setup.schemas import schema_of

    print_json(schema_of(kind))


@commands.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a shell's completion script.

    For bash: eval "$(edged completion bash)"
    """
    from click.shell_completion import shell_complete

    root = click.get_current_context().find_root().command
    shell_complete(root, {}, "edged", "_EDGED_COMPLETE", f"{shell}_source")
