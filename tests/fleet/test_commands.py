"""Signed commands, with real mosquitto, TLS, ssh-keygen and daemons."""

import asyncio
import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from edged.cli import cli
from edged.control import OPERATIONS, KeyHolder
from edged.control.principals import principal_of
from edged.fleet import protocol
from edged.site.site import SiteSpec
from edged.syntax import Source, parse
from edged.transports.mqtt import limits
from tests.support.daemon import edged, wait_for
from tests.support.fleet import DEVICES, new_key, pulses, refusals, waiting_approval

# Its calendar says 1970, and SIGUSR1 moves its uptime on by more than a nonce's life.
WRONG_CLOCK = """
import signal, edged.cli
from edged.core.clock import Clock
uptime, skipped = Clock.uptime, []
Clock.wall, Clock.uptime = lambda self: 1000.0, lambda self: uptime(self) + sum(skipped)
signal.signal(signal.SIGUSR1, lambda *_: (skipped.append(61), print("skipped")))
edged.cli.main()
"""
CALL = {"tool": "relay.pulse", "args": {"duration": "50ms"}}


def test_a_repair_is_approved_from_afar_and_writes_once(fleet):
    board = fleet.enrolled("gate", "-c", WRONG_CLOCK)
    approval = waiting_approval(board)
    assert (
        f"edged --board gate approve {approval['id']}"
        in fleet.cli("--board", "gate", "status").stdout
    )
    first, second = (
        fleet.cli("--board", "gate", "approve", approval["id"], by="approver") for _ in range(2)
    )
    assert 'relay.pulse {"duration":"50ms"} on gate' in first.stdout
    assert (first.returncode, second.returncode) == (0, 1)
    assert "wrote  relay.pulse" in fleet.cli("--board", "gate", "follow", approval["run"]).stdout
    assert pulses(board) == 1
    by = f"approver ({fleet.keys['approver'].fingerprint})"
    trail = [
        (one["event"], one["note"] if one["event"] == "command" else one["args"])
        for one in board.ask("audit")
        if one.get("by") == by
    ]
    assert trail == [("command", "approve"), ("approve", CALL["args"])]


def test_at_a_terminal_the_call_is_shown_and_must_be_confirmed(fleet):
    board = fleet.enrolled("gate")
    approval = waiting_approval(board)
    for typed, left in ((b"n\n", 1), (b"y\n", 0)):
        master, terminal = pty.openpty()
        os.write(master, typed)
        command = [
            sys.executable,
            "-m",
            "edged",
            "-c",
            fleet.desk(),
            "approve",
            "--board",
            "gate",
            approval["id"],
        ]
        shown = subprocess.run(command, stdin=terminal, capture_output=True, text=True).stdout
        os.close(master), os.close(terminal)
        assert shown.index("relay.pulse") < shown.index("Approve it?")
        assert len(board.ask("approvals")) == left


def test_commands_print_what_they_do_on_the_board(fleet):
    board = fleet.enrolled("gate")
    board.ask("simulate", values={"log": "hwmon hwmon1: Undervoltage detected!"})
    run = fleet.json("--board", "gate", "run", "main")
    assert run["outcome"] == "healthy"
    for words in (["show", run["id"]], ["history", run["id"]], ["runs"], ["tools"], ["audit"], ["keys"], ["config", "history"], ["call", "lamp.read"], ["report", run["id"], "-o", "-"], ["follow", run["id"]], ["show", "nothing"]):  # fmt: skip
        far, near = fleet.cli("--board", "gate", *words), board.cli(*words)
        assert (far.returncode, far.stdout) == (near.returncode, near.stdout), words
    assert fleet.json("--board", "gate", "why")["findings"][0]["cause"] == "undervoltage"


def test_a_long_run_is_followed_in_pieces_with_no_event_lost(fleet):
    slow = "version: 1\nname: main\nstart: a\nnodes: {a: {wait: 500ms, next: b}, b: {wait: 500ms, next: c}, c: {end: done}}\n"
    board = fleet.enrolled("gate", main=slow)
    run = board.ask("run", workflow="main")["id"]
    far, near = (
        fleet.cli("--board", "gate", "follow", run, "--json"),
        board.cli("follow", run, "--json"),
    )
    assert far.stdout == near.stdout != ""


async def test_each_bad_command_writes_nothing_and_is_recorded(fleet):
    board, other = fleet.board("gate", "-c", WRONG_CLOCK), fleet.board("barn")
    fleet.enroll("gate", "barn")
    params = {"approval": waiting_approval(board)["id"], "call": CALL}
    other_key = other.ask("keys")["fingerprint"]
    async with fleet.wire("gate") as wire:

        async def approve(**fields):
            return await wire.command("approve", fields.pop("params", params), **fields)

        held_back, denial = (
            await approve(),
            await wire.command("deny", {"approval": params["approval"]}),
        )
        bad = [
            ("bad_signature", await approve(signer="stranger")),
            ("bad_signature", protocol.detach(await approve())[0]),
            ("bad_signature", denial.replace(b'"deny"', b'"approve"')),
            ("bad_signature", await approve(namespace="git")),
            ("unknown_key", await approve(by="stranger")),
            ("forbidden", await approve(by="runner")),
            ("wrong_board", await approve(board="barn")),
            ("wrong_board", await approve(board_key=other_key)),
            ("expired", await approve(nonce=None)),
            ("expired", await approve(nonce="0" * 32)),
            ("mismatch", await approve(params={"approval": params["approval"]})),
            (
                "mismatch",
                await approve(params=params | {"call": CALL | {"args": {"duration": "5ms"}}}),
            ),
        ]
        assert [await wire.code(payload) for _, payload in bad] == [code for code, _ in bad]
        board.ask("keys.revoke", key="approver")
        assert await wire.code(await approve(by="approver")) == "revoked"
        board.process.send_signal(signal.SIGUSR1)
        wait_for(lambda: "skipped" in board.log.read_text())
        assert await wire.code(held_back) == "expired"
        assert (pulses(board), len(board.ask("approvals"))) == (0, 1)

        assert await wire.code(good := await approve()) == "done"
        assert await wire.code(good) == "replayed"
    recorded = refusals(board)
    assert [one["note"].partition(":")[0] for one in recorded] == [
        *(code for code, _ in bad),
        "revoked",
        "expired",
        "replayed",
    ]
    assert [one.get("by") for one in recorded[3:6]] == [
        None,
        fleet.keys["stranger"].fingerprint,
        f"runner ({fleet.keys['runner'].fingerprint})",
    ]
    wait_for(lambda: pulses(board) == 1)


async def test_a_command_does_not_work_again_after_a_restart(fleet):
    board = fleet.enrolled(
        "gate", site=fleet.site() + "policy: {rules: {tools: relay.pulse, action: allow}}\n"
    )
    async with fleet.wire("gate") as wire:
        assert await wire.code(command := await wire.command("call", CALL)) == "done"
        wait_for(lambda: board.ask("runs")[0]["outcome"])
        board.kill()
        board.start()
        wait_for(lambda: fleet.cli("--board", "gate", "runs").returncode == 0)
        assert await wire.code(command) == "expired"
    assert pulses(board) == 1


async def test_each_right_allows_its_own_operations_and_no_others(fleet):
    look = {"status", "tools", "runs", "incidents", "approvals", "cases", "audit", "audit.verify", "why", "search", "show", "follow", "history", "shape", "config.history", "keys"}  # fmt: skip
    wanted = {
        "viewer": look,
        "runner": look | {"run", "call", "do", "fork", "thread.copy", "cancel"},
        "approver": look | {"approve", "deny", "answer", "resolve", "cancel", "confirm", "forget", "rearm", "disable", "enable", "maintenance", "tell", "simulate", "acknowledge", "thread.prune", "thread.delete"},
        "deployer": look | {"reload", "backup", "config.diff", "config.rollback", "config.deploy", "keys.revoke", "keys.rotate"},
    }  # fmt: skip
    site = parse(Source("edged.yaml", fleet.site().encode()).load(), SiteSpec)
    for name, allowed in wanted.items():
        rights = principal_of(KeyHolder(fleet.keys[name].fingerprint, revoked=False), site).rights
        assert {
            one for one, operation in OPERATIONS.items() if operation.right in rights
        } == allowed
    assert {name for name, one in OPERATIONS.items() if one.may_wait} == {
        "config.deploy",
        "keys.revoke",
    }


async def test_a_flood_costs_few_records_and_few_signature_checks(fleet, monkeypatch):
    (tools := fleet.folder / "bin").mkdir()
    (tools / "ssh-keygen").write_text(
        f'#!/bin/sh\necho "$2" >>{tools}/uses\nexec /usr/bin/ssh-keygen "$@"\n'
    )
    (tools / "ssh-keygen").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    board = fleet.enrolled("gate", "-c", WRONG_CLOCK)
    async with fleet.wire("gate") as wire:
        forged = await wire.command("call", CALL, signer="stranger")
        for payload in [forged, b"[" * 5000, b'{"kind":"hello","id":"x"}'] * 2000 + [
            b"x" * 5_000_000
        ]:
            await wire.connection.publish("edged/gate/commands", payload)
    wait_for(lambda: any(one["note"].startswith("flood") for one in refusals(board)))
    wait_for(lambda: fleet.cli("--board", "gate", "status").returncode == 0)
    assert (tools / "uses").read_text().count("verify") < 200
    assert len(refusals(board)) <= 3 * limits.RECORDS_AT_ONCE
    assert len(board.log.read_text().splitlines()) < 30
    board.stop()
    board.start()
    assert "only counted" in refusals(board)[-1]["note"]
    assert pulses(board) == 0


def test_an_offline_or_unknown_board_is_named_at_once(fleet):
    fleet.enrolled("gate").kill()
    wait_for(lambda: not fleet.state("gate")["online"])
    assert (
        fleet.cli("--board", "gate", "status").stderr
        == "edged: gate is offline, so nothing was done\n"
    )
    assert "did you mean 'gate'?" in fleet.cli("--board", "gatee", "status").stderr
    fleet.broker.stop()
    assert "cannot use the broker" in fleet.cli("--board", "gate", "status").stderr


async def test_the_broker_cannot_misstate_a_board(fleet):
    board, _ = fleet.board("gate"), fleet.board("barn")
    fleet.enroll("gate", "barn")
    waiting_approval(board)
    wait_for(lambda: fleet.state("gate")["approvals"])
    async with fleet.wire("gate") as wire:
        await wire.connection.subscribe("edged/+/state")
        states = {
            (one := await anext(wire.connection.messages)).topic.value: one.payload
            for _ in range(2)
        }
        board.process.send_signal(signal.SIGSTOP)
        true = states["edged/gate/state"]
        for false in (
            true.replace(b"relay.pulse", b"lamp.write"),
            protocol.detach(true)[0],
            states["edged/barn/state"],
        ):
            await wire.connection.publish("edged/gate/state", false, qos=1, retain=True)
            shown = fleet.state("gate")
            assert (shown["trust"], shown["approvals"]) == ("unverified", [])

        await wire.connection.subscribe("edged/gate/commands")
        asking = asyncio.create_task(asyncio.to_thread(fleet.cli, "--board", "gate", "approvals"))
        async for message in wire.connection.messages:
            if message.topic.matches("edged/gate/commands"):
                sent = json.loads(message.payload)
                answer = {"kind": "welcome", "to": sent["id"], "nonce": "1"}
                if sent["kind"] == "command":
                    answer = {
                        "kind": "reply",
                        "to": protocol.reference(message.payload),
                        "result": [],
                    }
                await wire.connection.publish("edged/gate/replies", json.dumps(answer))
                if sent["kind"] == "command":
                    break
        assert "not signed by the key that is enrolled" in (await asking).stderr
    board.process.send_signal(signal.SIGCONT)


def test_a_notification_can_be_verified_with_ssh_keygen_alone(fleet):
    fleet.broker.events(0)
    board = fleet.enrolled("gate")
    board.ask("tell")
    [event] = fleet.broker.events(1)
    (fleet.folder / "signature").write_text(event.pop("signature"))
    command = [
        "ssh-keygen",
        "-Y",
        "verify",
        "-f",
        "known_boards",
        "-I",
        "gate",
        "-n",
        "edged-event",
        "-s",
        "signature",
    ]
    body = json.dumps(event, separators=(",", ":")).encode()
    assert (
        subprocess.run(command, input=body, cwd=fleet.folder, capture_output=True).returncode == 0
    )


def test_a_boards_key_is_enrolled_rotated_and_forgotten(fleet):
    board = fleet.board("gate")
    wait_for(lambda: fleet.json("fleet") and fleet.state("gate")["trust"] == "not enrolled")
    assert "add --yes" in fleet.cli("fleet", "enroll").stderr
    assert (
        "not the one given"
        in fleet.cli(
            "fleet", "enroll", "gate", "--fingerprint", fleet.keys["admin"].fingerprint
        ).stderr
    )
    fleet.cli(
        "fleet", "enroll", "gate", "--fingerprint", first := board.json("keys")["fingerprint"]
    )
    assert fleet.json("--board", "gate", "keys", "rotate")["fingerprint"] != first
    assert fleet.cli("--board", "gate", "status").returncode == 0

    third = board.json("keys", "rotate")["fingerprint"]
    wait_for(lambda: third in fleet.cli("fleet", "enroll", "gate", "--yes").stderr)
    assert "not signed by the key" in fleet.cli("--board", "gate", "status").stderr
    fleet.cli("fleet", "enroll", "gate", "--fingerprint", third)
    assert fleet.state("gate")["trust"] == "verified"
    assert (board.site.parent / "state/keys.json").stat().st_mode & 0o777 == 0o600
    board.stop()
    fleet.cli("fleet", "forget", "gate")
    assert fleet.json("fleet") == []


def test_a_revocation_reaches_an_offline_board_and_outlives_a_lost_store(fleet):
    gate, barn = fleet.board("gate"), fleet.board("barn")
    fleet.enroll("gate", "barn")
    barn.stop()
    assert "key in use" in fleet.cli("fleet", "revoke", fleet.folder / "admin.pub").stderr
    assert "cannot revoke itself" in fleet.cli("--board", "gate", "keys", "revoke", "admin").stderr
    done = fleet.json("fleet", "revoke", fleet.folder / "approver.pub")
    assert [(one["board"], one["result"]) for one in done] == [
        ("barn", "waiting"),
        ("gate", "revoked"),
    ]
    gate.stop()
    (gate.site.parent / "state/edged.db").unlink()
    gate.start(), barn.start()

    def refuses(name):
        return "has been revoked" in fleet.cli("--board", name, "status", by="approver").stderr

    wait_for(lambda: refuses("gate") and refuses("barn"))


def test_a_damaged_key_file_stops_commands_but_not_notifications(fleet):
    board = fleet.enrolled("gate")
    board.stop()
    (board.site.parent / "state/keys.json").write_text("{")
    fleet.broker.events(0)
    board.start()
    assert "keys.json is damaged" in fleet.broker.events(1)[0]["text"]
    assert fleet.state("gate")["trust"] == "unverified"


@pytest.mark.parametrize("kind", ["ecdsa", "rsa"])
def test_a_locked_key_of_another_kind_signs_through_the_agent(fleet, kind, monkeypatch):
    key = fleet.folder / "held"
    fleet.keys["held"] = new_key(key, "-t", kind, "-N", "")
    fleet.desk("held").write_text(f"version: 1\n{fleet.notify}desk: {{key: held}}\n")
    fleet.enrolled("gate", site=fleet.site({"held": "look"}))
    monkeypatch.setenv("SSH_AUTH_SOCK", str(socket := fleet.folder / "agent"))
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            wait_for(socket.exists)
            subprocess.run(["ssh-add", "-q", key], check=True)
            subprocess.run(["ssh-keygen", "-q", "-p", "-N", "passphrase", "-f", key], check=True)
            assert fleet.json("--board", "gate", "runs", by="held") == []
        finally:
            agent.terminate()


def test_a_site_with_no_keys_subscribes_to_nothing_and_loads_none_of_this(fleet):
    fleet.broker.restart_with("log_dest file log\nlog_type subscribe")
    listing = "import signal, sys, edged.cli; signal.signal(signal.SIGUSR1, lambda *_: print(*sys.modules, 'loaded.')); edged.cli.main()"
    plain = fleet.board("plain", "-c", listing, site=f"version: 1\n{DEVICES}{fleet.notify}")
    fleet.enrolled("gate")
    wait_for(
        lambda: fleet.state("plain")["trust"] == "unsigned" and fleet.state("plain")["version"]
    )
    of_boards = [
        line.split()[-1]
        for line in fleet.broker.subscriptions()
        if line.split()[1].startswith("edged")
    ]
    assert of_boards == ["edged/gate/commands", "edged/gate/orders/+"]
    plain.process.send_signal(signal.SIGUSR1)
    wait_for(lambda: "loaded." in plain.log.read_text())
    loaded = plain.log.read_text().splitlines()[-1].split()
    assert [
        one
        for one in loaded
        if one.startswith(
            (
                "edged.fleet",
                "edged.desk",
                "edged.transports.mqtt",
                "edged.daemon.trials",
                "sshsig",
                "cryptography",
            )
        )
    ] == []
    assert not (plain.site.parent / "state/keys.json").exists()


def test_board_is_refused_by_each_command_that_would_act_on_this_machine(tmp_path):
    local = {
        name
        for name, one in cli.commands.items()
        if "board" not in [option.name for option in one.params]
    }
    assert local == {"demo", "init", "import", "check", "doctor", "graph", "schema", "completion", "model", "eval", "promote", "serve", "safe", "fleet", "console", "encrypt", "decrypt"}  # fmt: skip
    assert "only on this machine" in edged("--board", "gate", "safe", cwd=tmp_path).stderr
    assert "it is empty" in edged("--board", "", "status", cwd=tmp_path).stderr


def test_faults_are_counted_by_cause_and_by_version(fleet):
    boards = [fleet.board(name) for name in ("a", "b")]
    boards.append(fleet.board("c", site=fleet.site() + "# edited\n"))
    fleet.enroll("a", "b", "c")
    for board in boards[1:]:
        board.ask("simulate", values={"log": "hwmon hwmon1: Undervoltage detected!"})
    for board in boards:
        waiting_approval(board)
    old, _, new = (one.ask("status")["site_version"]["name"] for one in boards)
    wanted = {
        "causes": [
            {"cause": "undervoltage", "faults": 2, "boards": 2, "by_version": {old: 1, new: 1}},
            {"cause": "main", "faults": 1, "boards": 1, "by_version": {old: 1}},
        ],
        "versions": [
            {"site_version": old, "running": 2, "faults": 2, "boards": 2},
            {"site_version": new, "running": 1, "faults": 1, "boards": 1},
        ],
    }
    wait_for(lambda: fleet.json("fleet", "faults") == wanted)
    assert "undervoltage  2" in fleet.cli("fleet").stdout


async def test_a_desk_asks_again_for_what_the_broker_dropped(fleet):
    fleet.broker.restart_with("log_dest none\nmax_queued_messages 250")
    state = json.dumps({"version": "1", "problems": ["x" * 20_000]})
    async with fleet.wire("none") as wire:
        for number in range(1000):
            await wire.connection.publish(f"edged/{number}/online", "true", qos=1, retain=True)
            await wire.connection.publish(f"edged/{number}/state", state, qos=1, retain=True)
    assert [one["version"] for one in fleet.json("fleet")] == ["1"] * 1000
