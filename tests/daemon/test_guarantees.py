"""A full disk, a second user and a secret, each with a real daemon."""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from edged.core.errors import Refused
from tests.support.daemon import wait_for
from tests.support.site import CONTROLLER, RELAY, write_site

NOBODY = 65534
AS_NOBODY = f"""
import os, sys
# Python itself may be out of that user's reach, so all that the command needs is imported first.
import difflib, edged.cli.group
from edged.cli import main
import rich.table, rich.console
os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY})
main()
"""
CLEANER = """
import shutil
from contextlib import suppress
from pathlib import Path
import edged

DISK = Path(__file__).parent / "disk"

@edged.tool(effect="read")
def free() -> dict:
    return {"bytes": shutil.disk_usage(DISK).free}

@edged.tool(effect="idempotent")
def clean() -> None:
    (DISK / "hog").unlink()
"""


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk], check=True)
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with (disk / "hog").open("ab", buffering=0) as hog, suppress(OSError):
        while True:
            hog.write(bytes(4096))
    assert shutil.disk_usage(disk).free == 0


def full_disk_site(folder):
    (folder / "cleaner.py").write_text(CLEANER)
    workflows = {
        "tidy": "devices: {disk: python}\nhealth: {call: disk.free, ok: result.bytes > 10000000}\ntry: [{call: disk.clean}]",
        "bulky": "inputs: {batch: {type: integer}}\nstate: {text: {type: string, default: ''}}\nstart: a\nnodes:\n"
        "  a: {set: {text: \"{{ 'x' * 200000 }}\"}, next: b}\n"
        "  b: {call: controller.dose, with: {batch: '{{ inputs.batch }}'}, next: z, on_doubt: z}\n  z: {end: done}",
    }
    devices = CONTROLLER + RELAY + "  disk: {adapter: python, module: cleaner.py}\n"
    return write_site(
        folder, workflows, devices=devices, extra="state_dir: disk/state\nsocket: edged.sock"
    )


@pytest.mark.root
@pytest.mark.parametrize("restart", ["never", "before the reserve is spent", "after"])
def test_a_repair_that_frees_space_runs_on_a_full_disk(
    tmp_path, small_disk, controller, serve, restart
):
    daemon = serve(full_disk_site(tmp_path))
    for batch in range(1, 6):
        if (restart, batch) in [("before the reserve is spent", 1), ("after", 4)]:
            daemon.stop()
            fill(small_disk)
            daemon.start()
        fill(small_disk)  # whatever filled it takes all that is given back, too
        assert daemon.cli("call", "controller.dose", f"batch={batch}").returncode == 0
    assert daemon.ask("status")["store"]["reserve_spent"]
    fill(small_disk)
    assert daemon.json("run", "tidy")["outcome"] == "repaired"


@pytest.mark.root
def test_once_even_the_reserve_is_gone_nothing_is_written_without_its_intent(
    tmp_path, small_disk, controller, serve
):
    daemon = serve(full_disk_site(tmp_path))

    def stalled_or_done(run):
        if problem := daemon.ask("status")["store"]["problem"]:
            raise Refused(problem)
        return daemon.ask("show", run=run["id"])["outcome"]

    with pytest.raises(Refused, match="is full; free some space"):  # noqa: PT012
        for batch in range(1, 100):
            fill(small_disk)
            run = daemon.ask("run", workflow="bulky", inputs={"batch": batch})
            wait_for(lambda: stalled_or_done(run))  # noqa: B023
    intents = [
        f"DOSE {one['args']['batch']}"
        for one in daemon.ask("audit", limit=1000)
        if one["event"] == "intent"
    ]
    assert controller.received == intents != []

    (small_disk / "hog").unlink()
    assert daemon.settle(run)["outcome"] == "done"
    assert len(set(controller.received)) == len(controller.received)


@pytest.mark.root
@pytest.mark.parametrize(
    ("approvers", "allowed"),
    [
        ("", False),
        ("approvers: {users: [root]}", False),
        (f"approvers: {{groups: [{NOBODY}]}}", True),
    ],
)
def test_only_an_approver_may_approve(serve, tmp_path, controller, approvers, allowed):
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        devices = CONTROLLER.replace("controller.tty", str(controller.link))
        daemon = serve(
            write_site(
                tmp_path,
                devices=devices,
                policy=f"{{{approvers}}}",
                extra=f"socket: {folder}/edged.sock\nsocket_mode: 0666",
            )
        )
        (folder / "edged.yaml").write_text("socket: edged.sock")

        def as_nobody(*args):
            return subprocess.run(
                [sys.executable, "-c", AS_NOBODY, "-c", folder / "edged.yaml", *args],
                capture_output=True,
                text=True,
            )

        run = daemon.json("call", "controller.dose", "batch=1")
        [approval] = json.loads(as_nobody("approvals", "--json").stdout)
        attempts = [
            ("approve", approval["id"]),
            ("rearm", "controller.dose"),
            ("maintenance", "off"),
            ("enable", "controller.dose"),
        ]
        for attempt in attempts + [
            ("deny", approval["id"]),
            ("cancel", run["id"]),
            ("fork", run["id"], "--live"),
        ] * (not allowed):
            assert ("nobody is not an approver" in as_nobody(*attempt).stderr) != allowed
        run = daemon.settle(run)
    assert controller.received == ["DOSE 1"] * allowed
    assert [call["authority"] for call in run["calls"]] == ["approved by nobody"] * allowed


SECRET = "s3cr'et\\Pin"
LOCK = r"""
  host: {adapter: host, log_file: messages}
  controller:
    adapter: uart
    port: controller.tty
    late: 50ms
    secrets: {pin: pin.txt}
    commands:
      unlock:
        effect: unrepeatable
        args: {how: {type: string}}
        send: "{{ how }} {{ secrets.pin }}\n"
        expect: 'OK (?P<echo>.*)\n'
        reject: 'ERR.*\n'
        timeout: 300ms
"""


def test_a_secret_that_the_device_echoes_is_stored_and_logged_nowhere(tmp_path, controller, serve):
    (tmp_path / "pin.txt").write_text(SECRET + "\n")
    (tmp_path / "messages").write_text(f"modem: sent {SECRET}\n")
    replies = {
        "ok": f"OK {SECRET}\n",
        "refuse": f"ERR {SECRET}\n",
        "garble": f"?? {SECRET}\n",
        "cut": f"OK {SECRET[:-2]}",
        "silent": None,
    }
    controller.answer = lambda request: replies[request.split()[0]]
    unlock = 'inputs: {how: {type: string}}\nstart: a\nnodes:\n  a: {call: controller.unlock, with: {how: "{{ inputs.how }}"}, next: z, on_doubt: z, on_error: z}\n  z: {end: done}'
    daemon = serve(write_site(tmp_path, {"main": unlock}, devices=LOCK + RELAY))
    said = [daemon.cli("run", "main", "--input", f"how={how}", "--json").stdout for how in replies]
    said += [daemon.cli("call", "host.log").stdout, daemon.cli("audit", "--json").stdout]
    mistakes = [
        ("call", "controller.unlock", f"how={SECRET}"),
        ("run", "main", "--input", f"how={SECRET}"),
    ]
    assert all("holds a secret" in daemon.cli(*mistake).stderr for mistake in mistakes)
    assert controller.received == [f"{how} {SECRET}" for how in replies]
    assert [text for text in said if "[secret]" not in text] == []
    daemon.kill()
    files = [path for path in [daemon.log, *(tmp_path / "state").rglob("*")] if path.is_file()]
    assert not [
        where
        for where in [*map(Path.read_bytes, files), *map(str.encode, said)]
        if SECRET[:4].encode() in where
    ]
