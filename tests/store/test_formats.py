"""A store of every format opens whole, and its work goes on. Never change those files."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from edged.store.schema import MIGRATIONS
from tests.support.daemon import wait_for

FORMATS = Path(__file__).with_name("formats")


def holds(found, kept):
    """A later edged may add keys."""
    if isinstance(kept, dict):
        return isinstance(found, dict) and all(
            key in found and holds(found[key], one) for key, one in kept.items()
        )
    if isinstance(kept, list):
        return len(found) >= len(kept) and all(
            any(holds(one, old) for one in found) for old in kept
        )
    return found == kept


@pytest.mark.parametrize("number", range(1, len(MIGRATIONS) + 1))
def test_it_opens_whole_and_carries_on(number, tmp_path, serve):
    for file in FORMATS.glob("*.yaml"):
        shutil.copy(file, tmp_path)
    with (tmp_path / "edged.yaml").open("a") as site:
        site.write(f"notify: {{ops: {{run: [tee, -a, {tmp_path}/told]}}}}\n")
    (tmp_path / "state").mkdir()
    (tmp_path / "state" / "edged.db").write_bytes(
        gzip.decompress((FORMATS / f"{number}.db.gz").read_bytes())
    )
    said, daemon = (
        json.loads((FORMATS / f"{number}.json").read_text()),
        serve(tmp_path / "edged.yaml"),
    )

    waiting, *ended = said["runs"]
    assert holds(daemon.ask("runs"), ended)
    assert holds([daemon.ask("show", run=one["id"]) for one in ended], said["show"])
    assert all(holds(daemon.ask(method), said[method]) for method in ("cases", "audit"))
    assert (daemon.cli("audit", "--verify").returncode, list(daemon.ask("status")["disabled"])) == (
        0,
        ["latch.write"],
    )
    assert [one["id"] for one in daemon.ask("incidents")] == [
        one["id"] for one in said.get("incidents", [])
    ]
    if "incidents" in said:
        assert wait_for(
            lambda: (
                (tmp_path / "told").exists()
                and "incident opened" in (tmp_path / "told").read_text()
            )
        )

    assert daemon.json("run", "count", "--thread", "t")["output"] == 2
    daemon.ask("approve", approval=daemon.settle(waiting)["waiting"][0]["id"])
    assert daemon.settle(waiting)["outcome"] == "escalated"
    assert daemon.json("run", "shut")["error"]["code"] == "limited"
