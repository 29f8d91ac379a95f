"""A real daemon, killed at each point of the gate. Effects are counted on the wire."""

import json
import shutil
import signal
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from edged.core.errors import Refused
from tests.support.daemon import edged, wait_for
from tests.support.site import RELAY, levels, one_call, write_site

DYING = str(Path(__file__).with_name("dying.py"))
DEVICE = r"""
  controller:
    adapter: uart
    port: controller.tty
    late: 100ms
    commands:
      act: {effect: %s, args: {batch: {type: integer}}, send: "ACT {{ batch }}\n", expect: 'OK\r?\n', timeout: 1500ms}
"""
LOOP = """
state: {n: {type: integer, default: 1, reduce: add}}
start: act
nodes:
  act: {call: controller.act, with: {batch: "{{ state.n }}"}, set: {n: 1}, next: more, on_doubt: {set: {n: 1}, next: more}}
  more: {next: [{when: state.n <= 3, to: act}, {to: finished}]}
  finished: {end: done}
"""
SHAPES = {
    "loop": LOOP,
    "fan-out": one_call(
        'for_each: [1, 2, 3], call: controller.act, with: {batch: "{{ item }}"}, on_doubt: finished'
    ),
    "subgraph": one_call("graph: loop"),
}

# How often batch 2 reaches the device in all, for an unrepeatable call and for any other.
WRITE_POINTS = {
    "before intent": (1, 1),
    "after intent": (0, 1),
    "during act": (1, 2),
    "before outcome": (1, 2),
    "after outcome": (1, 1),
}
APPROVAL_POINTS = ["before asked", "after asked", "before approved", "after approved"]
CASES = [
    *(("unrepeatable", point, times[0]) for point, times in WRITE_POINTS.items()),
    *(("idempotent", point, times[1]) for point, times in WRITE_POINTS.items()),
    *(
        ("read", point, times)
        for point, times in [("before act", 1), ("during act", 2), ("before outcome", 2)]
    ),
    *(
        (effect, point, 1)
        for effect in ("unrepeatable", "idempotent", "read")
        for point in APPROVAL_POINTS
    ),
]


def approve_until_it_ends(daemon):
    [run] = daemon.ask("runs")
    while (run := daemon.settle(run))["waiting_for"] == "approval":
        daemon.ask("approve", approval=run["waiting"][0]["id"])
    return run


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("effect", "point", "times"), CASES)
def test_a_kill_neither_repeats_nor_forgets(
    tmp_path, controller, serve, shape, effect, point, times
):
    policy = f"{{rules: [{{tools: controller.act, action: {'ask' if point in APPROVAL_POINTS else 'allow'}}}]}}"
    site = write_site(
        tmp_path,
        {"main": SHAPES[shape]},
        subgraphs={"loop": LOOP},
        devices=DEVICE % effect + RELAY,
        policy=policy,
    )
    dying = serve(site, DYING, point)
    if point == "during act":
        controller.replies["ACT 2"] = lambda: (controller.replies.clear(), dying.kill())[1]
    with suppress(Refused):
        dying.ask("run", workflow="main")
        approve_until_it_ends(dying)
    assert dying.process.wait(60) == -signal.SIGKILL

    run = approve_until_it_ends(serve(site))
    felt = Counter(controller.received)
    assert (run["outcome"], felt["ACT 2"]) == ("done", times)
    if effect != "read":
        assert felt["ACT 1"] == felt["ACT 3"] == 1
        assert felt <= Counter(
            f"ACT {call['args']['batch']}" for call in run["calls"] if "authority" in call
        )
    in_doubt = effect == "unrepeatable" and point in (
        "after intent",
        "during act",
        "before outcome",
    )
    assert [call["args"] for call in run["calls"] if call["status"] == "doubt"] == [
        {"batch": 2}
    ] * in_doubt


def test_a_reply_to_the_dead_daemon_confirms_nothing_for_the_next(tmp_path, controller, serve):
    device = (DEVICE % "unrepeatable").replace("100ms", "1m")
    site = write_site(tmp_path, {"main": LOOP}, devices=device + RELAY)
    daemon = serve(site)
    controller.replies = {"ACT 2": daemon.kill, "ACT 3": None}
    with suppress(Refused):
        daemon.ask("run", workflow="main")
    daemon.process.wait(60)
    daemon.start()
    [run] = daemon.ask("runs")
    assert daemon.ask("show", run=run["id"])["status"] == "queued"
    controller.say("OK\n")
    assert [call["status"] for call in daemon.settle(run)["calls"]] == ["ok", "doubt", "doubt"]


@pytest.mark.parametrize(
    ("effect", "times", "result"), [("idempotent", 3, "interrupted"), ("read", 5, "set_aside")]
)
def test_a_call_that_keeps_killing_the_daemon_is_given_up(
    tmp_path, controller, serve, effect, times, result
):
    site = write_site(
        tmp_path,
        {"main": one_call("call: controller.act, with: {batch: 2}")},
        devices=DEVICE % effect + RELAY,
    )
    daemon = serve(site)
    controller.replies["ACT 2"] = daemon.kill
    run = None
    with suppress(Refused):
        daemon.ask("run", workflow="main")
    while not run:
        daemon.process.wait(60)
        with suppress(Refused):
            daemon.start()
            run = daemon.settle(daemon.ask("runs")[0])
    assert (run["error"]["code"], len(controller.received)) == (result, times)


@pytest.fixture
def pulsing(tmp_path, serve):
    daemon = serve(
        write_site(
            tmp_path,
            {"main": one_call("call: relay.pulse, with: {duration: 5m}")},
            extra="state_dir: elsewhere",
        )
    )
    daemon.ask("run", workflow="main")
    wait_for(lambda: levels(tmp_path) == "10")
    return daemon


def test_sigterm_ends_a_pulse_and_it_is_not_repeated(tmp_path, pulsing):
    pulsing.stop()
    assert (pulsing.process.returncode, levels(tmp_path)) == (0, "101")
    pulsing.start()
    assert (pulsing.settle(pulsing.ask("runs")[0])["waiting_for"], levels(tmp_path)) == (
        "doubt",
        "101",
    )


@pytest.mark.slow
@pytest.mark.parametrize("command", ["serve", "safe"])
def test_a_pulse_that_a_kill_interrupted_ends_with_no_site_file_or_store_to_go_by(
    tmp_path, pulsing, command
):
    pulsing.kill()
    pulsing.site.write_text(pulsing.site.read_text() + "devices: [oops\n")
    shutil.rmtree(tmp_path / "elsewhere" / "versions")
    (tmp_path / "elsewhere" / "edged.db").write_text("not a database")
    assert levels(tmp_path) == "10"
    assert (edged("-c", pulsing.site, command).returncode, levels(tmp_path)) == (
        2 if command == "serve" else 0,
        "101",
    )


def test_a_restart_leaves_a_written_output_alone_and_safe_all_does_not(tmp_path, serve):
    daemon = serve(write_site(tmp_path))
    daemon.cli("call", "relay.write", "active=false")
    assert "another edged" in daemon.cli("safe", "--all").stderr
    daemon.kill()
    daemon.start()
    daemon.stop()
    daemon.cli("safe")
    assert levels(tmp_path) == "10"
    assert (daemon.cli("safe", "--all").stdout, levels(tmp_path)) == (
        "relay: at its safe level\n",
        "101",
    )


@pytest.mark.slow
def test_a_short_soak():
    soak = [sys.executable, Path(__file__).parents[2] / "tools" / "soak.py", "--kills", "30"]
    done = subprocess.run(soak, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads(done.stdout)
    assert results["edged"]["in doubt"] > 0, "no kill landed inside a write, so nothing was shown"
    assert results["langgraph"]["repeated"] > 0, "the count at the device cannot see a repeat"


@pytest.mark.slow
def test_a_short_soak_of_an_encrypted_store():
    soak = [sys.executable, Path(__file__).parents[2] / "tools" / "soak.py", "--kills", "30"]
    done = subprocess.run([*soak, "--encrypted"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads(done.stdout)["edged"]
    assert (results["encrypted"], results["in doubt"] > 0) == (True, True)
