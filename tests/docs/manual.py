"""The manual's pages and their examples. Every fenced block is run or validated by a test.

A `yaml`, `python`, `toml` or `ini` block begins with a comment that says what it is.

    # edged.yaml           A whole file. A page's whole files are saved to one folder. There
    # relay.yaml           `edged check` must pass, and `edged eval --crash` if there are cases.
    # led.py               Each Python file is run, by pytest if it is called test_*.py.

    # site/fleet.yaml      Its folder is one to deploy, and is checked with each board's values.

    # in edged.yaml        A fragment: top-level keys of that file. A page's fragments are applied
    # in relay.yaml        in order, and `edged check` must pass after each one.
    # in a workflow        The page's last whole workflow, or else one with a role for each device.
    # in a cases file      The page's last whole cases file.
    # in a uart device     Keys of a device with that adapter ("in an i2c device", and so on).
    # in pyproject.toml    Its entry points are installed in the folder.

A fragment's keys replace those of the file, except that the entries of `devices`, `checks`,
`workflows`, `inputs`, `state` and `cases` are added. `nodes` replaces `try`, and `start` defaults to the first
node. A page with no edged.yaml gets the one in `stock/`, which also holds any file that examples
name and do not show.

In `sh` and `console` blocks, the real command line parses each `edged` command and `bash -n`
parses the rest. A `console` block has `$ ` before each command. On a page that has the comment
in `LIVE`, `console` and `json` blocks are also tried on a real daemon: see `terminal.py`.

A `json` block is parsed, a `mermaid` block must keep to a plain subset of Mermaid, and an `ini`
block must be a systemd unit or drop-in. Any other block fails.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
LIVE = "<!-- A test runs the console blocks of this page. -->"


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str

    @property
    def file(self):
        """Its name, if it is a whole file."""
        found = re.match(r"# ([\w./-]+\.\w+)\n", self.text)
        return found and found[1]

    @property
    def setting(self):
        """Where it goes, if it is a fragment."""
        found = re.match(r"# in (.+)\n", self.text)
        return found and found[1]

    @property
    def commands(self):
        """Each command of a `console` block, with the output shown under it."""
        before, *parts = re.split(r"^\$ ", self.text, flags=re.MULTILINE)
        assert not before, f"{self.place}: a console block begins with '$ '"
        return [re.fullmatch(r"(.*?(?<!\\))\n(.*)", part, re.DOTALL).groups() for part in parts]


@dataclass(frozen=True)
class Page:
    name: str

    @property
    def path(self):
        return ROOT / self.name

    @property
    def text(self):
        return self.path.read_text()

    def blocks(self, *languages):
        return [
            Block(f"{self.name}:{token.map[0] + 1}", token.info, token.content)
            for token in MarkdownIt().parse(self.text)
            if token.type in ("fence", "code_block") and (not languages or token.info in languages)
        ]

    def __str__(self):
        return self.name


PAGES = [
    Page(str(path.relative_to(ROOT)))
    for pattern in ("README.md", "docs/**/*.md", "graphs/**/*.md")
    for path in sorted(ROOT.glob(pattern))
]
