"""Commands that allow or stop writes, without a change to the site file."""

import click

from edged.cli.common import Commands, connect, json_option, note_option, print_result

commands = Commands(on_boards=True)


@commands.command()
@click.argument("state", type=click.Choice(["on", "off"]))
@note_option
@json_option
def maintenance(state: str, note: str, as_json: bool) -> None:
    """Hold all writes while you work on the board, or let them go on."""
    connect().call("maintenance", on=state == "on", note=note)
    held = "Writes are held, even across a restart, until `edged maintenance off`."
    print_result(held if state == "on" else "Writes go on.", as_json)


@commands.command()
@click.argument("tool")
@note_option
@json_option
def disable(tool: str, note: str, as_json: bool) -> None:
    """Switch one tool off, until `edged enable`.

    TOOL is DEVICE.TOOL, such as relay.pulse. It stays off across restarts.
    """
    connect().call("disable", tool=tool, note=note)
    print_result(f"{tool} is switched off.", as_json)


@commands.command()
@click.argument("tool")
@json_option
def enable(tool: str, as_json: bool) -> None:
    """Switch a disabled tool back on."""
    connect().call("enable", tool=tool)
    print_result(f"{tool} is switched on.", as_json)


@commands.command()
@click.argument("tool")
@json_option
def rearm(tool: str, as_json: bool) -> None:
    """Reset the count of a tool's limit, so that it can be used again.

    TOOL is DEVICE.TOOL, such as relay.pulse. It starts no run.
    """
    connect().call("rearm", tool=tool)
    text = f"The limit of {tool} is reset. If a repair gave up, `edged run NAME` retries it."
    print_result(text, as_json)
