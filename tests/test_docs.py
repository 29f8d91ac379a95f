"""The manual's examples work, and it names all that there is."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from edged.cli import cli
from edged.control import server
from edged.runtime.events import TYPES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_readmes_workflow_runs_under_the_manuals_site_file(tmp_path, serve):
    for text in (blocks("README.md", "yaml")[0], blocks("docs/site-file.md", "yaml")[0]):
        (tmp_path / text.split()[1]).write_text(text)
    daemon = serve(tmp_path / "edged.yaml")
    assert daemon.json("run", "relay")["waiting_for"] == "approval"
    (tmp_path / "state" / "simulated" / "demo-4").write_text("1\n")
    assert (
        daemon.settle(daemon.json("approve", daemon.json("approvals")[0]["id"]))["outcome"]
        == "healthy"
    )


def test_the_python_example_runs(tmp_path):
    subprocess.run(
        [sys.executable, "-c", blocks("docs/python.md", "python")[0]], cwd=tmp_path, check=True
    )


def test_every_command_method_and_event_is_in_the_manual():
    page = (ROOT / "docs" / "cli.md").read_text()
    assert [
        name
        for name in (*cli.commands, *server._METHODS, *TYPES)
        if not re.search(rf"[` ]{name}[` ]", page)
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ]
