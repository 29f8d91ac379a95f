"""In a real daemon, no log, client, tool or reload stops the whole."""

import http.server
import json
import os
import resource
import signal
import socket
import subprocess
import sys
import threading
import urllib.request
from contextlib import ExitStack, suppress

import pytest

from edged.transports.socket.protocol import address_of
from tests.support.broker import free_port
from tests.support.daemon import LiveDaemon, wait_for
from tests.support.site import CONTROLLER, RELAY, levels, one_call, write_site
from tests.support.watching import DEVICES, relight

TOOLS = """\
import asyncio, sys, threading
import edged

async def leave():
    sys.exit(3)

@edged.tool(effect="read")
def plainly() -> dict:
    sys.exit(3)

@edged.tool(effect="read")
async def in_a_task() -> dict:
    await asyncio.create_task(leave())

@edged.tool(effect="read")
def typo() -> dict:
    return {"well": wel}

@edged.tool(effect="read")
async def block(pipe: str) -> dict:
    with open(pipe) as file:
        return {"text": file.read()}

@edged.tool(effect="read", timeout=0.02)
async def hang() -> dict:
    await asyncio.to_thread(threading.Event().wait)

@edged.tool(effect="read")
async def on_a_thread() -> dict:
    return await asyncio.to_thread(dict, well=True)

@edged.tool(effect="read")
async def chatter() -> dict:
    for _ in range(20_000):
        print("x" * 100)
        print("y" * 100, file=sys.stderr)
    return {}
"""
OWN = "  own: {adapter: python, module: tools.py}\n"


def call(daemon, tool, **args):
    return daemon.settle(daemon.ask("call", tool=tool, args=args))


@pytest.fixture
def with_tools(tmp_path):
    (tmp_path / "tools.py").write_text(TOOLS)
    daemon = LiveDaemon(write_site(tmp_path, devices=RELAY + OWN))
    yield daemon
    daemon.kill()


def test_a_tool_that_exits_or_has_a_bug_fails_only_its_own_call(with_tools):
    with_tools.start()
    for tool in ("plainly", "in_a_task", "typo"):
        assert call(with_tools, f"own.{tool}")["error"]["code"] == "internal"
    assert "own.typo: NameError" in with_tools.cli("status").stdout
    assert wait_for(lambda: 'return {"well": wel}' in with_tools.log.read_text())


def test_a_pulse_ends_while_a_tool_holds_the_event_loop(with_tools, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with_tools.start()
    with_tools.ask("call", tool="relay.pulse", args={"duration": "2s"})
    wait_for(lambda: levels(tmp_path) != "1")
    # On a thread, since the loop may be held before it has answered.
    asking = threading.Thread(
        target=call, args=[with_tools, "own.block"], kwargs={"pipe": str(pipe)}
    )
    asking.start()
    with pipe.open("w"):
        wait_for(lambda: levels(tmp_path) == "101")
    asking.join()


@pytest.mark.slow
def test_a_log_that_nobody_reads_stops_nothing_and_what_is_dropped_is_counted(with_tools, tmp_path):
    command = [sys.executable, "-m", "edged", "serve", "-c", with_tools.site]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        with_tools.process = process
        try:
            wait_for(lambda: with_tools.cli("status").returncode == 0)
            call(with_tools, "own.chatter")
            assert call(with_tools, "relay.pulse", duration="10ms")["outcome"] == "done"
            assert (levels(tmp_path), with_tools.ask("status")["log_dropped"] > 0) == ("101", True)
            process.terminate()
            assert process.wait(60) == 0
        finally:
            process.kill()


def test_idle_clients_of_the_socket_shut_nobody_out(tmp_path, serve):
    daemon = serve(write_site(tmp_path, devices=RELAY))
    with ExitStack() as idle, address_of(daemon._socket) as address:
        for _ in range(150):
            (client := idle.enter_context(socket.socket(socket.AF_UNIX))).connect(address)
            with suppress(ConnectionError):  # an answer shows that the daemon has taken it in
                client.sendall(b"hello\n")
                client.recv(1000)
        assert daemon.cli("status").returncode == 0


def test_idle_connections_to_the_metrics_port_use_up_no_descriptors(tmp_path, serve):
    workflow, port = {"main": relight("{every: 50ms, fail: 1}")}, free_port()
    daemon = serve(
        write_site(tmp_path, workflow, devices=DEVICES, extra=f"metrics: {{port: {port}}}")
    )
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (128, 128))
    with ExitStack() as idle:
        for _ in range(200):
            idle.enter_context(socket.create_connection(("127.0.0.1", port), 20))
            assert len(os.listdir(f"/proc/{daemon.process.pid}/fd")) < 128  # noqa: PTH208
            daemon.ask("runs")  # so that it keeps up
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics", timeout=20) as page:
            assert 'edged_watch_unknown{workflow="main"} 0.0' in page.read().decode()
        assert daemon.ask("runs") == []


def test_a_flood_of_blank_lines_does_not_keep_a_run_waiting(tmp_path, serve):
    """The flood never ends, so no time need be measured."""
    daemon, over = serve(write_site(tmp_path, devices=RELAY)), threading.Event()

    def flood(client):
        while not over.is_set():
            client.sendall(b"\n" * 5_000_000)

    with socket.socket(socket.AF_UNIX) as client, address_of(daemon._socket) as address:
        client.connect(address)
        (flooding := threading.Thread(target=flood, args=[client])).start()
        try:
            assert call(daemon, "relay.pulse", duration="10ms")["outcome"] == "done"
        finally:
            over.set()
            flooding.join()


def test_threads_that_one_tool_leaves_hanging_starve_no_other_and_no_reload(with_tools):
    with_tools.start()
    for _ in range(os.cpu_count() + 5):
        assert call(with_tools, "own.hang")["error"]["code"] == "timeout"
    assert call(with_tools, "own.on_a_thread")["output"] == {"well": True}
    assert with_tools.ask("reload")["devices"] == []


def test_followers_leave_room_for_a_command(tmp_path, serve):
    daemon = serve(
        write_site(tmp_path, {"asks": "devices: {}\n" + one_call("ask: Go?")}, devices=RELAY)
    )
    run = daemon.settle(daemon.ask("run", workflow="asks"))
    request = {"jsonrpc": "2.0", "id": 1, "method": "follow", "params": {"run": run["id"]}}
    with ExitStack() as held, address_of(daemon._socket) as address:
        for _ in range(130):
            (follower := held.enter_context(socket.socket(socket.AF_UNIX))).connect(address)
            with suppress(ConnectionError):
                follower.sendall(json.dumps(request).encode() + b"\n")
                follower.recv(1)
        assert daemon.cli("status").returncode == 0


def test_a_refused_reload_is_shown_until_it_is_mended(tmp_path, serve):
    daemon = serve(site := write_site(tmp_path, devices=RELAY))
    good = site.read_text()
    site.write_text(good + "polcy: {}\n")
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: "nothing was reloaded" in daemon.log.read_text())
    assert "the last reload was refused" in daemon.cli("status").stdout
    site.write_text(good)
    daemon.ask("reload")
    assert daemon.ask("status")["problems"] == []


THINK = """start: think
nodes:
  think:
    decide: {evidence: the fan has stopped turning, choices: {fan: {means: a fan has stopped}, disk: {means: a disk is full}}, unsure: finished}
    next: finished
  finished: {end: done}
""".replace("start:", "devices: {}\nstart:")


@pytest.mark.model
def test_a_reload_changes_the_model_under_a_decision_whole(tmp_path, controller, serve):
    daemon = serve(write_site(tmp_path, {"main": THINK}, extra="model: {name: default}"))
    run = daemon.ask("run", workflow="main")
    worker = wait_for(lambda: daemon.ask("status")["model"]["pid"])
    os.kill(worker, signal.SIGSTOP)
    devices = CONTROLLER.replace("300ms", "1s") + RELAY
    write_site(tmp_path, {"main": THINK}, devices=devices, extra="model: {name: default, idle: 1h}")
    assert daemon.ask("reload")["devices"] == ["controller"]
    os.kill(worker, signal.SIGCONT)
    assert daemon.settle(run)["decisions"][0]["by"] == "model"
    assert call(daemon, "controller.temperature")["output"] == {"celsius": 80}
    wait_for(lambda: not os.path.exists(f"/proc/{worker}"))  # noqa: PTH110
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: daemon.log.read_text().count("reloaded") == 2)


def test_a_notification_that_is_refused_is_counted_and_shown(tmp_path, serve):
    class Hook(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(400)

    with http.server.HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        notify = f"notify: {{ops: {{webhook: 'http://127.0.0.1:{server.server_port}/'}}}}"
        daemon = serve(write_site(tmp_path, devices=RELAY, extra=notify))
        daemon.ask("tell")
        wait_for(lambda: not daemon.ask("status")["notify"][0]["waiting"])
        server.shutdown()
    assert "ops refused 1 notification(s): the webhook answered 400" in daemon.cli("status").stdout


def test_the_daemon_loads_rich_only_for_a_tool_that_wants_it(tmp_path, serve):
    (tmp_path / "own.py").write_text(
        "import sys, edged\n@edged.tool(effect='read')\ndef loaded() -> dict:\n"
        "    before = 'rich' in sys.modules\n    import rich\n    return {'before': before}\n"
    )
    daemon = serve(write_site(tmp_path, devices="  own: {adapter: python, module: own.py}\n"))
    assert call(daemon, "own.loaded")["output"] == {"before": False}
