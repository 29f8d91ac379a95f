"""What a version on trial may not do, and what a rollback goes back to."""

import asyncio
import json
import random
import socket
import threading
from contextlib import contextmanager, suppress

import pytest

from tests.fleet.test_deploy import deploying, marked, marks, plan, results, stages
from tests.support.broker import Broker
from tests.support.daemon import wait_for
from tests.support.fleet import MAIN, RIGHTS, pulses, waiting_approval

ALLOW = "policy: {rules: {tools: relay.pulse, action: allow}}\n"
UNWELL = "checks: {dark: {call: host.log, ok: result.text}}\n"


def test_a_waiting_repair_writes_under_a_new_policy_only_once_that_has_passed_its_trial(fleet):
    board = fleet.enrolled("gate")
    waiting_approval(board)
    folder = fleet.write("site", fleet.site() + ALLOW + UNWELL, fleet=plan(within="3s"))
    assert results(fleet.json("fleet", "deploy", folder)) == {"gate": "rolled back"}
    assert wait_for(lambda: board.ask("approvals"))[0]["tool"] == "relay.pulse"
    assert pulses(board) == 0

    folder = fleet.write("site", fleet.site() + ALLOW + UNWELL, fleet=plan(more="excuse: dark"))
    assert results(fleet.json("fleet", "deploy", folder)) == {"gate": "deployed"}
    assert wait_for(lambda: pulses(board)) == 1


def test_a_board_stays_with_its_broker_unless_it_is_told_to_move(fleet):
    board = fleet.enrolled("gate")
    (fleet.folder / "second").mkdir()
    (second := Broker(fleet.folder / "second")).start()
    try:
        elsewhere = fleet.site().replace(fleet.broker.entry, second.entry)
        folder = fleet.write("site", elsewhere, fleet=plan(within="8s"))
        [outcome] = fleet.json("fleet", "deploy", folder)["boards"]
        assert (outcome["result"], "use --move" in outcome["reason"]) == ("rolled back", True)
        done = fleet.json("fleet", "deploy", folder, "--move", "--no-canary")
        assert results(done) == {"gate": "moving"}
        wait_for(lambda: stages(board) == ["good", "rolled back", "good"])
    finally:
        second.stop()


@contextmanager
def relay(port, cut_after):
    """A link to the broker that breaks each time that it has brought this many bytes."""

    def carry(source, sink, left):
        with suppress(OSError):
            while left > 0 and (data := source.recv(4096)):
                sink.sendall(data)
                left -= len(data)
        for one in (source, sink):
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def connect(near):
        with near, socket.create_connection(("127.0.0.1", port)) as far:
            threading.Thread(target=carry, args=(near, far, 1 << 40), daemon=True).start()
            carry(far, near, cut_after)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=connect, args=server.accept()[:1], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=accept, daemon=True).start()
        yield server.getsockname()[1]
        server.shutdown(socket.SHUT_RDWR)


def test_a_bundle_arrives_over_a_link_that_never_lasts_for_the_whole_of_it(fleet):
    port = fleet.broker.keys["port"]
    with relay(port, cut_after=60_000) as near:
        site = fleet.site().replace(f'"port": {port}', f'"port": {near}')
        board = fleet.enrolled("gate", site=site)
        board.stop()
        folder = marked(fleet, "2")  # which names the same broker by its own port
        (folder / "table.yaml").write_text(f"# {random.Random(1).randbytes(90_000).hex()}\n")
        assert results(fleet.json("fleet", "deploy", folder, "--no-canary")) == {"gate": "waiting"}
        board.start()
        wait_for(lambda: stages(board) == ["good", "good"])
    assert marks(board) == ("2", "2")


async def test_a_bundle_with_an_altered_part_is_not_taken(fleet):
    board = fleet.enrolled("gate")
    board.stop()
    (marked(fleet, "2") / "table.bin").write_bytes(random.Random(1).randbytes(40_000))
    await asyncio.to_thread(fleet.cli, "fleet", "deploy", fleet.folder / "site", "--no-canary")
    fleet.broker.publish("edged/gate/parts/1", b"AAAA")
    async with fleet.wire("gate") as wire:
        board.start()
        reply = json.loads((await anext(wire.connection.messages)).payload)
    assert (reply["error"]["code"], stages(board)) == ("incomplete", ["good"])


@pytest.mark.parametrize("more", ["", "metrics: {port: FREE}\n"], ids=["at once", "by a restart"])
def test_a_rollback_does_not_take_up_edits_that_never_ran(fleet, more):
    board = fleet.enrolled("gate")
    board.site.with_name("main.yaml").write_text(f"{MAIN}description: half done\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        more = more.replace("FREE", str(free.getsockname()[1]))
    folder = marked(fleet, "2", site=fleet.site() + UNWELL + more, fleet=plan(within="2s"))
    assert results(fleet.json("fleet", "deploy", folder)) == {"gate": "rolled back"}
    assert marks(board) == ("", "")
    assert "were edited; `edged reload` takes them up" in board.cli("status").stdout
    board.ask("reload")
    assert marks(board) == ("", "half done")


def test_a_reload_from_afar_cannot_cut_the_board_off(fleet):
    board = fleet.enrolled("gate")
    own = board.site.read_text()
    for text, reason in {
        own.replace('"board"', '"other"'): "change the link to the broker",
        fleet.site({"viewer": "look"}) + "name: gate\n": "would lose the right",
    }.items():
        board.site.write_text(text)
        assert reason in fleet.cli("--board", "gate", "reload").stderr
    board.site.write_text(own + ALLOW)
    assert fleet.cli("--board", "gate", "reload").returncode == 0
    assert stages(board) == ["good", "good"]


def test_an_output_that_a_deploy_removes_is_made_safe_even_if_it_takes_a_restart(fleet):
    board = fleet.enrolled(
        "gate", site=fleet.site() + "policy: {rules: {tools: relay.write, action: allow}}\n"
    )
    board.json("call", "relay.write", "active=true")
    kept = (one for one in fleet.site().splitlines(keepends=True) if "relay" not in one)
    folder = fleet.write("site", "".join(kept).replace("{main: {}}", "{}"), fleet=plan())
    (folder / "notes.txt").write_text("This is not YAML, so the daemon restarts.")
    assert results(fleet.json("fleet", "deploy", folder)) == {"gate": "deployed"}
    assert board.site.with_name("relay.line").read_text().split()[-2:] == ["1", "0"]


def test_a_key_that_is_on_trial_cannot_revoke_the_one_that_a_rollback_needs(fleet):
    board = fleet.enrolled("gate")
    site = fleet.site(RIGHTS | {"stranger": "configure"}) + UNWELL
    with deploying(fleet, fleet.write("site", site, fleet=plan(within="8s"))):
        wait_for(lambda: fleet.cli("--board", "gate", "status", by="stranger").stdout)
        refusal = fleet.cli("--board", "gate", "keys", "revoke", "admin", by="stranger").stderr
    assert ("is on trial" in refusal, board.ask("keys")["revoked"]) == (True, [])
