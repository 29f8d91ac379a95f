"""A site's notes and earlier incidents, in approvals, `why` and `search`."""

import shutil

import pytest

from edged.core.errors import Invalid
from edged.search import notes
from tests.support.daemon import wait_for

NOTES = """\
# North field

The gate's padlock code is with the farmer, who is at home on weekday mornings.

## Lamp

When the lamp is out, it is nearly always its driver that has latched. A short power cycle clears it.

## Storage

Logs fill up the SD card after about a month. Delete the old camera clips under /data first.
"""
SITE = """\
version: 1
search: {notes: notes}
devices:
  lamp: {adapter: gpio, line: LAMP, simulated: {state: {lit: true}, active: lit}}
  relay: {adapter: gpio, chip: test, line: 1, direction: output, safe: inactive, simulated: relay.line}
workflows: {main: {}}
"""
MAIN = """\
version: 1
name: main
devices: {lamp: gpio, relay: gpio}
health: {call: lamp.read, ok: result.active}
watch: {every: 200ms, fail: 1}
try: {call: relay.pulse, with: {duration: 50ms}, verify: 3s, why: The lamp is out.}
"""


@pytest.mark.parametrize(
    "encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_a_heading_stays_with_its_paragraph(tmp_path, encode):
    (file := tmp_path / "site.md").write_bytes(encode(NOTES))
    assert [(place, text[:13]) for place, text in notes.passages_of(file)] == [
        ("line 1", "# North field"),
        ("line 5", "## Lamp When "),
        ("line 9", "## Storage Lo"),
    ]


def test_no_text_is_lost_and_no_passage_is_too_long(tmp_path):
    (file := tmp_path / "dump.txt").write_text(text := "word " * 500 + "x" * 1200)
    texts = [one for _, one in notes.passages_of(file)]
    assert ("".join(texts).replace(" ", ""), max(map(len, texts))) == (
        text.replace(" ", ""),
        notes.PASSAGE,
    )


@pytest.mark.slow
def test_a_datasheet_is_cited_by_its_page(tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with PdfPages(file := tmp_path / "modem.pdf") as pdf:
        for text in ("Overview", "Hold RESET low for 300 ms"):
            (page := Figure()).text(0.1, 0.5, text)
            pdf.savefig(page)
    assert notes.passages_of(file) == [
        ("page 1", "Overview"),
        ("page 2", "Hold RESET low for 300 ms"),
    ]
    file.write_text("no PDF")
    with pytest.raises(Invalid, match=r"modem\.pdf: it cannot be read as a PDF"):
        notes.passages_of(file)


@pytest.fixture
def daemon(tmp_path, serve):
    (tmp_path / "notes").mkdir()
    for name, text in {"notes/site.md": NOTES, "edged.yaml": SITE, "main.yaml": MAIN}.items():
        (tmp_path / name).write_text(text)
    return serve(tmp_path / "edged.yaml")


@pytest.mark.model
def test_an_approval_cites_the_note_and_what_cured_it_last_time(daemon):
    def fail():
        daemon.ask("simulate", values={"lit": False})
        return wait_for(lambda: daemon.ask("approvals"))[0]

    first = fail()
    assert (first["related"]["passages"][0]["place"], first["related"]["incidents"]) == (
        "line 5",
        [],
    )
    daemon.ask("approve", approval=first["id"])
    wait_for(lambda: daemon.ask("show", run=first["run"])["calls"][-1]["tool"] == "lamp.read")
    daemon.ask("simulate", values={"lit": True})
    wait_for(lambda: not daemon.ask("status")["incidents"])
    found = daemon.json("search", "the lamp is not active")
    assert found["incidents"][0]["cure"] == 'relay.pulse duration="50ms"'


@pytest.mark.model
def test_why_cites_a_note_and_the_index_follows_the_files(daemon, tmp_path):
    (log := tmp_path / "log").write_text("app[7]: write /data/clip.mp4: No space left on device\n")
    assert (
        'Note: notes/site.md, line 9: "## Storage'
        in daemon.cli("why", "--file", log, "--no-model").stdout
    )
    assert "No note" in daemon.cli("search", "how do I bake sourdough bread").stdout

    written = (wal := tmp_path / "state/edged.db-wal").stat().st_mtime_ns
    daemon.ask("search", text="padlock")
    assert wal.stat().st_mtime_ns == written
    (tmp_path / "notes/site.md").unlink()
    (tmp_path / "notes/old.txt").write_bytes("Ünterlagen".encode("latin-1"))
    assert daemon.ask("search", text="padlock")["passages"] == []
    assert "old.txt: it is not UTF-8" in daemon.cli("status").stdout
