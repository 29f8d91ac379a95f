"""Add a store of today's format to tests/store/formats, with what the socket says of it.

python tools/keep_store.py
"""

import gzip
import json
import shutil
import tempfile
import time
from pathlib import Path

from edged.demo.process import Daemon
from edged.store.schema import MIGRATIONS

FORMATS = Path(__file__).parents[1] / "tests" / "store" / "formats"
WATCHED = "shut: {watch: {every: 50ms, fail: 1}}}\nnotify: {ops: {run: ['false']}}"


def fill(ask):
    def run(workflow, **options):
        return ask("follow", run=ask("run", workflow=workflow, **options)["id"], until="person")

    ask("confirm", run=run("count", thread="t")["id"])
    ask("approve", approval=(first := run("shut"))["waiting"][0]["id"], note="seen")
    ask("follow", run=first["id"])
    ask("disable", tool="latch.write", note="being rewired")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file in FORMATS.glob("*.yaml"):
            shutil.copy(file, folder)
        (daemon := Daemon(site := folder / "edged.yaml")).start()
        with daemon.client() as client:
            fill(ask := client.call)
            site.write_text(site.read_text().replace("shut: {}}", WATCHED))
            ask("reload")
            while not ask("approvals"):
                time.sleep(0.1)
            said = {method: ask(method) for method in ("runs", "cases", "audit", "incidents")}
            said["show"] = [ask("show", run=one["id"]) for one in said["runs"][1:]]
            ask("backup", path=str(folder / "copy.db"))
        daemon.stop()
        stem = FORMATS / str(len(MIGRATIONS))
        stem.with_suffix(".db.gz").write_bytes(gzip.compress((folder / "copy.db").read_bytes()))
        stem.with_suffix(".json").write_text(json.dumps(said) + "\n")


if __name__ == "__main__":
    main()
