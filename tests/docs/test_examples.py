"""Every example in the manual works. `manual.py` says how to write one."""

import configparser
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from edged.cli import cli
from tests.docs.folder import SITE, Folder
from tests.docs.manual import LIVE, PAGES, Page
from tests.docs.terminal import Terminal

REFERENCE = Page("docs/python-reference.md")
WRITTEN = [page for page in PAGES if page != REFERENCE]
FILES = ("yaml", "python", "toml")
_MERMAID_NODE = r'(\[\*\]|\w+(\["[^"]+"\]|\[\("[^"]+"\)\])?)'
_MERMAID_LINE = rf'{_MERMAID_NODE}( -\.?->(\|"[^"]+"\|)? {_MERMAID_NODE})*(: [^:;]+)?'


def check_shell(script):
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.shlex(line, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        for command in re.split(r"\0[;&|()]+\0", "\0".join(["", *words, ""])):
            found = re.match(r"\0?(?:(?:\w+=[^\0]*|sudo)\0)*(?:[^\0]*/)?edged\0(.*)", command)
            if found:
                parse(re.split(r"\0\d?\0?[<>]", found[1])[0].strip("\0").split("\0"))


def parse(args, command=cli, parent=None):
    """As the command line does, short of running the command."""
    if "--help" in args or "--version" in args:
        return
    context = command.make_context(command.name, list(args), parent)
    if isinstance(command, click.Group) and not (command.invoke_without_command and not args):
        _, inner, rest = command.resolve_command(context, args[-len(context.args) - 1 :])
        parse(rest, inner, context)


def check_mermaid(text):
    kind, *lines = (line.strip() for line in text.splitlines())
    assert kind in ("flowchart TD", "flowchart LR", "stateDiagram-v2")
    assert [line for line in lines if not re.fullmatch(_MERMAID_LINE, line)] == []


def check_unit(text):
    unit = configparser.ConfigParser(strict=False, interpolation=None)
    unit.read_string(text)
    assert {"Unit", "Service", "Install"} >= set(unit.sections()) > set()


CHECKS = {
    "sh": lambda block: check_shell(block.text),
    "console": lambda block: check_shell("\n".join(command for command, _ in block.commands)),
    "json": lambda block: json.loads(block.text),
    "mermaid": lambda block: check_mermaid(block.text),
    "ini": lambda block: check_unit(block.text),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("EDGED_CONFIG", raising=False)
    return Folder(tmp_path)


@pytest.mark.parametrize("block", REFERENCE.blocks(), ids=lambda block: block.place)
def test_an_example_in_a_docstring_runs_by_itself(block, folder):
    Path("example.py").write_text(block.text)
    done = subprocess.run([sys.executable, "example.py"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("page", WRITTEN, ids=str)
def test_every_block_is_claimed_by_a_check_and_passes_it(page):
    for block in page.blocks():
        print(block.place)
        if block.language in FILES:
            assert block.file or block.setting, "begin with '# FILE' or '# in ...'"
            assert block.setting or block.language != "toml", "nothing reads a whole TOML file"
        else:
            assert block.language in CHECKS, "no check claims this block"
            CHECKS[block.language](block)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in WRITTEN if page.blocks(*FILES)], ids=str)
def test_a_pages_files_work_together(page, folder):
    blocks = page.blocks(*FILES)
    files = [block for block in blocks if block.file]
    assert len({block.file for block in files}) == len(files), "show a change as a fragment"
    for block in files:
        folder.save(block)
        if block.language == "yaml" and not block.file.endswith((SITE, "cases.yaml", "fleet.yaml")):
            name = re.search(r"([\w-]+)(/workflow)?\.yaml", block.file)[1]
            uses = rf"(graph|profile): {name}\b|\b{name}:"
            others = "".join(other.text for other in blocks if other != block)
            assert re.search(uses, others), f"{block.place}: no other example loads this file"
    for block in blocks:
        if block.setting and block.language != "yaml":
            folder.apply(block)
    for fleet in folder.path.glob("*/fleet.yaml"):
        folder.check_deploy(fleet.parent, page)
    for other in folder.path.glob(f"desk/{SITE}"):
        folder.check(page, other)
    folder.check(page)
    for block in blocks:
        if block.file and block.language == "python":
            folder.run(block)
        elif block.setting and block.language == "yaml":
            folder.apply(block)
            folder.check(block.place)
        if re.search(r"cases(\.yaml| file)$", block.file or block.setting):
            folder.evaluate(block.place)


@pytest.mark.parametrize("page", [page for page in PAGES if LIVE in page.text], ids=str)
def test_a_pages_commands_print_what_it_shows(page, folder, serve):
    Terminal(folder, serve).follow(page)


def test_the_readmes_repair_asks_first_and_does_nothing_once_the_door_is_shut(tmp_path, serve):
    for block in filter(lambda one: one.file, Page("README.md").blocks("yaml")):
        simulated = block.text.replace("adapter: gpio", "adapter: gpio, simulated: true")
        (tmp_path / block.file).write_text(simulated)
    daemon = serve(tmp_path / SITE)
    assert daemon.json("run", "relay")["waiting_for"] == "approval"
    next(tmp_path.glob("state/simulated/*GPIO4")).write_text("1\n")
    approved = daemon.json("approve", daemon.json("approvals")[0]["id"])
    assert daemon.settle(approved)["outcome"] == "healthy"


@pytest.mark.parametrize(
    "line",
    [
        "edged statsu",
        "edged run",
        "cd /tmp && sudo edged model pull --quickly > log",
        "dmesg | A=1 /opt/edged/bin/edged -c a.yaml why --fiel -  # a comment",
    ],
)
def test_a_wrong_command_is_noticed(line):
    with pytest.raises(click.UsageError):
        check_shell(line)
