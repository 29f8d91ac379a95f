"""Deploys to real daemons, through real mosquitto."""

import asyncio
import json
import subprocess
import sys

import pytest

from edged.fleet import bundle
from edged.site.versions import File
from tests.support.broker import free_port
from tests.support.daemon import wait_for
from tests.support.fleet import MAIN, RIGHTS, pulses, refusals, waiting_approval

# It dies just after its Nth rename or sync, counted from when a bundle is unpacked.
DYING = """
import os, pathlib, sys, edged.cli
from edged.fleet import bundle
left, mark = [], pathlib.Path(sys.argv[-1] + ".died")
def counted(function):
    def call(*args):
        result = function(*args)
        if left and not mark.exists():
            left[0] -= 1
            if not left[0]:
                mark.touch(), os._exit(9)
        return result
    return call
os.fsync, os.replace, os.rename = map(counted, (os.fsync, os.replace, os.rename))
unpack = bundle.unpack
bundle.unpack = lambda text: (left.append(%d), unpack(text))[1]
edged.cli.main()
"""
DIES_SWITCHING = """
import os, pathlib, sys, edged.cli
from edged.daemon.daemon import Daemon
swap, mark = Daemon._swap, pathlib.Path(sys.argv[-1] + ".died")
async def dying(self, loaded):
    await swap(self, loaded)
    if not mark.exists():
        mark.touch(), os.kill(os.getpid(), 9)
Daemon._swap = dying
edged.cli.main()
"""
CASES = """\
version: 1
site: edged.yaml
workflow: main
cases:
  lit: {expect: {outcome: %s}}
"""


def plan(boards="{gate: {}}", within="60s", more=""):
    return f"version: 1\nwithin: {within}\nsettle: 300ms\nboards: {boards}\n{more}"


def marked(fleet, mark, name="site", /, site=None, **files):
    """Both of its files bear the mark, so that a mixture of two versions would show."""
    site = (
        (site or fleet.site())
        .replace("lamp: {", f"lamp{mark}: {{")
        .replace("{main: {}}", f"{{main: {{devices: {{lamp: lamp{mark}}}}}}}")
    )
    return fleet.write(
        name, site, **{"main": f"{MAIN}description: '{mark}'\n", "fleet": plan(), **files}
    )


def marks(board):
    status = board.ask("status")
    return status["devices"][0]["name"].removeprefix("lamp"), status["workflows"][0]["description"]


def results(done):
    return {one["board"]: one["result"] for one in done["boards"]}


def stages(board):
    return [one["stage"] for one in board.ask("config.history")["versions"]]


def deploy_command(fleet, *arguments):
    return [sys.executable, "-m", "edged", "-c", fleet.desk(), "fleet", "deploy", *arguments]


def deploying(fleet, folder):
    return subprocess.Popen(deploy_command(fleet, folder, "--json"), stdout=subprocess.PIPE)


@pytest.mark.timeout(600)
def test_twenty_boards_end_on_one_whole_version_though_some_are_offline_and_one_is_killed(fleet):
    names = [f"board-{number:02}" for number in range(20)]
    boards = {
        name: fleet.board(name, *(("-c", DIES_SWITCHING) if name == "board-07" else ()))
        for name in names
    }
    fleet.enroll(*names)
    offline = names[-3:]
    boards[offline[0]].kill(), boards[offline[1]].stop(), boards[offline[2]].stop()
    wait_for(lambda: sum(one["online"] for one in fleet.json("fleet")) == 17)
    listed = {
        name: {"labels": ["first"] * (at < 2), "values": {"line": at}}
        for at, name in enumerate(names)
    }
    site = fleet.site().replace("line: 1,", "line: !value line,")
    folder = marked(fleet, "2", site=site, fleet=plan(json.dumps(listed), more="canaries: first\n"))
    with deploying(fleet, folder) as deploy:
        wait_for(lambda: boards["board-07"].process.poll())
        boards["board-07"].start()
        done = json.loads(deploy.communicate()[0])
    assert results(done) == {name: "waiting" if name in offline else "deployed" for name in names}
    times = {name: boards[name].ask("status")["site_version"]["time"] for name in names[:-3]}
    assert set(sorted(times, key=times.get)[:2]) == set(names[:2])
    for name in offline:
        boards[name].start()
    for at, board in enumerate(boards.values()):
        wait_for(lambda: stages(board) == ["good", "good"])  # noqa: B023
        assert (marks(board), pulses(board)) == (("2", "2"), 0)
        assert board.ask("status")["site_version"]["name"] == done["version"]
        assert f"line: {at}," in board.ask("config.diff", old="1")["diff"]
    wait_for(
        lambda: all(
            one["site_version"]["stage"] == "good" and one["site_version"]["no"] == 2
            for one in fleet.json("fleet")
        )
    )
    assert set(results(fleet.json("fleet", "deploy", folder)).values()) == {"current"}


@pytest.mark.parametrize("broken", ["health", "link", "account", "start"])
def test_a_bundle_that_breaks_the_canary_is_rolled_back_and_goes_no_further(fleet, broken):
    acl = "pattern readwrite edged/%u/#\nuser board\ntopic readwrite edged/#\n"
    fleet.broker.restart_with("log_dest none\nacl_file acl", acl)
    allowed = fleet.site() + "policy: {rules: {tools: relay.pulse, action: allow}}\n"
    boards = {name: fleet.board(name, site=allowed) for name in ("canary", "other", "away")}
    fleet.enroll(*boards)
    boards["away"].stop()
    site, files, reason = {
        "health": (
            allowed,
            {"main": MAIN.replace("ok: result", "ok: not result")},
            "the watch of main",
        ),
        "link": (
            allowed.replace(str(fleet.broker.keys["port"]), str(free_port())),
            {},
            "not reached the broker",
        ),
        "account": (allowed.replace('"board"', '"other"'), {}, "not reached the broker"),
        "start": (
            f"{allowed}metrics: {{port: {fleet.broker.keys['port']}}}\n",
            {},
            "cannot start with it",
        ),
    }[broken]
    folder = marked(
        fleet, "2", site=site, fleet=plan("{canary: {}, other: {}, away: {}}", "4s"), **files
    )
    done = fleet.json("fleet", "deploy", folder, "--canary", "canary")
    assert results(done) == {"canary": "rolled back", "other": "not sent", "away": "not sent"}
    assert reason in done["boards"][1]["reason"]
    boards["away"].start()
    wait_for(lambda: all(fleet.cli("--board", name, "status").returncode == 0 for name in boards))
    assert [stages(one) for one in boards.values()] == [["good", "rolled back"], ["good"], ["good"]]
    canary = boards["canary"]
    assert (marks(canary), pulses(canary), canary.ask("incidents")) == (("", ""), 0, [])
    assert "was rolled back" in canary.cli("status").stdout
    waiting = canary.ask("simulate", values={"lit": False})
    assert wait_for(lambda: pulses(canary)), waiting  # its watch is at work again


def test_a_board_refuses_what_fails_its_checks_and_never_switches(fleet):
    board = fleet.enrolled("gate")
    attempts = {
        "main.yaml:6: 'relay' has no tool": {"main": MAIN.replace("relay.pulse", "relay.plse")},
        "the case main/lit fails": {"main.cases": CASES % "escalated"},
        "'name' is gate on this board": {"site": fleet.site() + "name: barn\n"},
        "'state_dir' is": {"site": fleet.site() + "state_dir: elsewhere\n"},
    }
    for at, (reason, files) in enumerate(attempts.items()):
        [outcome] = fleet.json("fleet", "deploy", marked(fleet, "2", f"site{at}", **files))[
            "boards"
        ]
        assert (outcome["result"], marks(board)) == ("refused", ("", ""))
        assert reason in outcome["reason"]
    folder = marked(fleet, "2", **{"main.cases": CASES % "healthy"})
    assert "lock you out" in fleet.cli("fleet", "deploy", folder, by="approver").stderr
    assert results(fleet.json("fleet", "deploy", folder, by="deployer")) == {"gate": "deployed"}


async def test_an_old_or_unsafe_bundle_is_refused(fleet):
    board = fleet.enrolled("gate")
    async with fleet.wire("gate") as wire:
        await wire.connection.subscribe("edged/gate/orders/deploy")
        await asyncio.to_thread(fleet.cli, "fleet", "deploy", marked(fleet, "2"))
        old = (await anext(wire.connection.messages)).payload
        await wire.connection.unsubscribe("edged/gate/orders/deploy")
    fleet.cli("fleet", "deploy", marked(fleet, "3"))
    board.stop()
    (board.site.parent / "state/versions/history.json").rename(fleet.folder / "history")
    board.start()
    wait_for(lambda: fleet.cli("--board", "gate", "status").returncode == 0)
    async with fleet.wire("gate") as wire:

        async def order(files, by="admin"):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(bundle, "_check", lambda files: None)
                packed = bundle.pack({name: File(text.encode()) for name, text in files.items()})
            params = {"name": "x", "serial": 2**52, "bundle": packed, "within": 9, "settle": 1}
            return await wire.code(
                await wire.command("config.deploy", params, by, nonce=None), topic="orders/deploy"
            )

        assert await wire.code(old, topic="orders/deploy") == "replayed"
        assert await order({"edged.yaml": fleet.site(), "../../escaped": ""}) == "invalid"
        assert await order({"edged.yaml": fleet.site()}, by="approver") == "forbidden"
        assert (
            await order({"edged.yaml": fleet.site({"viewer": "look"}), "main.yaml": MAIN}) == "done"
        )
    assert "would lose the right" in wait_for(
        lambda: board.ask("config.history")["versions"][-1]["reason"]
    )
    assert [one["note"].partition(":")[0] for one in refusals(board)] == ["replayed", "forbidden"]
    assert list(fleet.folder.rglob("escaped")) == []


def test_a_board_that_dies_at_any_write_of_a_deploy_has_one_whole_version(fleet):
    """A death stands in for a power cut here, since each step is synced before the next."""
    folder, deaths = marked(fleet, "2", fleet=plan("{}")), 0
    for count in (1, 2, *range(9, 100, 2)):
        board = fleet.enrolled(name := f"dies-{count}", "-c", DYING % count)
        command = deploy_command(fleet, folder, "--to", name)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as deploy:
            wait_for(lambda: board.process.poll() or deploy.poll() is not None)  # noqa: B023
            if not board.site.with_suffix(".yaml.died").exists():
                break
            board.process.wait()
            board.start()
            assert marks(board) in (("", ""), ("2", "2"))
            deaths += 1
        if stages(board) == ["good"]:  # the desk withdrew an order that its canary had not taken
            wait_for(lambda: subprocess.run(command, capture_output=True).returncode == 0)  # noqa: B023
        wait_for(lambda: stages(board)[-1] == "good" and marks(board) == ("2", "2"))  # noqa: B023
        board.stop()
    assert deaths > 8


def test_code_and_programs_come_with_a_restart_and_relative_paths_stay_the_boards(fleet):
    board = fleet.enrolled("gate")
    process, wiring = board.process.pid, board.ask("status")["devices"][1]["wiring"]
    site = fleet.site().replace(
        "devices:\n",
        "devices:\n  mine: {adapter: python, module: lib/tools.py}\n  shell: {adapter: host, commands: {say: {effect: read, run: [./say], expect: '(?P<said>.+)'}}}\n",
    )
    (folder := fleet.write("site", site, fleet=plan()) / "lib").mkdir()
    for number in (1, 2):
        (folder / "tools.py").write_text(
            f"import edged\n@edged.tool(effect='read')\ndef number() -> int:\n    return {number}\n"
        )
        (script := folder.with_name("say")).write_text(f"#!/bin/sh\necho number {number}\n")
        script.chmod(0o755)
        assert results(fleet.json("fleet", "deploy", folder.parent)) == {"gate": "deployed"}
        assert (board.json("call", "mine.number"), board.json("call", "shell.say")) == (
            number,
            {"said": f"number {number}"},
        )
    status = board.ask("status")
    assert (status["pid"], status["devices"][3]["wiring"]) == (process, wiring)
    board.ask("approve", approval=waiting_approval(board)["id"])
    assert wait_for(lambda: pulses(board)) == 1

    assert "runs the deployed version 3" in board.cli("reload").stderr
    assert "is restarting" in board.cli("reload", "--local").stdout
    wait_for(lambda: "from its own files" in board.cli("status").stdout)


def test_a_fault_from_before_is_excused_but_a_waiting_run_keeps_its_device(fleet):
    board = fleet.enrolled("gate")
    approval = waiting_approval(board)
    [outcome] = fleet.json("fleet", "deploy", marked(fleet, "2", fleet=plan(within="1s")))["boards"]
    assert (outcome["result"], f"run {approval['run']} is using 'lamp'" in outcome["reason"]) == (
        "refused",
        True,
    )
    folder = fleet.write("other", main=f"{MAIN}description: new\n", fleet=plan())
    assert results(fleet.json("fleet", "deploy", folder)) == {"gate": "deployed"}
    assert [one["id"] for one in board.ask("approvals")] == [approval["id"]]


def test_an_operators_key_is_rotated_in_two_deploys_and_a_far_rollback_cannot_lock_out(fleet):
    board = fleet.enrolled("gate")
    both, only_new = RIGHTS | {"stranger": "configure"}, {"stranger": "configure"}
    assert (
        fleet.cli("fleet", "deploy", fleet.write("site", fleet.site(both), fleet=plan())).returncode
        == 0
    )
    assert (
        fleet.cli(
            "fleet", "deploy", fleet.write("site", fleet.site(only_new)), by="stranger"
        ).returncode
        == 0
    )
    assert "is not under 'operators'" in fleet.cli("--board", "gate", "status").stderr
    fleet.cli("--board", "gate", "config", "rollback", "1", by="stranger")
    wait_for(lambda: stages(board)[3:] == ["refused"])
    assert (
        "goes on trial" in fleet.cli("--board", "gate", "config", "rollback", by="stranger").stdout
    )
    assert "is on trial" in board.cli("config", "rollback").stderr
    wait_for(lambda: stages(board)[4:] == ["good"])
    assert fleet.cli("--board", "gate", "status").returncode == 0


def test_an_offline_canary_stops_a_deploy_and_a_dry_run_sends_nothing(fleet):
    gate, barn = fleet.board("gate"), fleet.board("barn")
    fleet.enroll("gate", "barn")
    barn.stop()
    folder = marked(fleet, "2", fleet=plan("{gate: {}, barn: {}}"))
    assert (
        "the canary barn is offline"
        in fleet.cli("fleet", "deploy", folder, "--canary", "barn").stderr
    )
    waves = fleet.json("fleet", "deploy", folder, "--dry-run")["waves"]
    assert waves == {"current": [], "canaries": ["gate"], "rest": [], "offline": ["barn"]}
    assert stages(gate) == ["good"]
    assert (
        "waiting  barn"
        in fleet.cli("fleet", "deploy", folder, "--to", "barn", "--no-canary").stdout
    )
