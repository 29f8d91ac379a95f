"""Writes a man page for each command, from its help: python tools/man.py FOLDER"""

import sys
from pathlib import Path

from click_man.core import write_man_pages

from edged.cli.group import cli
from edged.core import __version__


def keep_summaries_whole(command):
    command.short_help = command.get_short_help_str(limit=200)
    for inner in getattr(command, "commands", {}).values():
        keep_summaries_whole(inner)


if __name__ == "__main__":
    keep_summaries_whole(cli)
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    write_man_pages("edged", cli, version=__version__, target_dir=str(folder))
