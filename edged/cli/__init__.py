"""The `edged` command. Each command imports what it needs, so that the quick ones stay quick."""

import sys
from pathlib import Path
from typing import Any

from edged.core.errors import EdgedError, Invalid


def main() -> None:
    try:
        _run()
    except KeyboardInterrupt:  # before click or the daemon has taken it over
        sys.exit("\nAborted!")
    except EdgedError as error:
        from edged.cli.common import ExitCode
        from edged.core.data import printable

        print(f"edged: {printable(error.message)}", file=sys.stderr)
        sys.exit(ExitCode.INVALID if isinstance(error, Invalid) else ExitCode.FAILED)


def _run() -> None:
    """The usual forms of `serve` do without click and the other commands, which take 2 MB."""
    from edged.cli.serve import run_daemon

    match sys.argv[1:]:
        case ["serve"]:
            run_daemon(None, "text")
        case ["serve", "-c" | "--config", file] | ["-c" | "--config", file, "serve"] if file:
            run_daemon(Path(file), "text")
        case _:
            from edged.cli.group import cli

            cli(prog_name="edged")


def __getattr__(name: str) -> Any:
    if name != "cli":
        raise AttributeError(f"module 'edged.cli' has no attribute '{name}'")
    from edged.cli.group import cli

    return cli
