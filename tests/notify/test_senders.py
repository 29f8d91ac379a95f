import asyncio
import http.server
import json
import select
import socket
import socketserver
import threading
import urllib.request
from contextlib import suppress
from types import SimpleNamespace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from edged.core.journal import RunOptions
from edged.notify.broker import publish
from edged.store import Store, outbox
from tests.support.broker import free_port
from tests.support.daemon import wait_for
from tests.support.site import RELAY, write_site
from tests.support.watching import DEVICES, relight, virtual, watching

NASTY = "<script>alert(1)</script> \x1b[2J {{ 7 * 7 }} $(reboot)"
SAY = 'devices: {}\ninputs: {text: {type: string}}\nstart: say\nnodes: {say: {end: escalated, reason: "{{ inputs.text }}"}}\n'


def say(daemon, text):
    daemon.settle(daemon.ask("run", workflow="main", inputs={"text": text}))


def test_every_notification_arrives_in_order_after_an_outage_and_a_crash(tmp_path, broker, serve):
    broker.events(0)
    daemon = serve(
        write_site(
            tmp_path,
            {"main": SAY},
            devices=RELAY,
            extra=f"name: gate\nnotify: {{ops: {broker.entry}}}",
        )
    )
    say(daemon, "0")
    wait_for(
        lambda: (
            daemon.ask("status")["notify"]
            == [{"name": "ops", "waiting": 0, "problem": None, "refused": 0, "refusal": None}]
        )
    )
    broker.stop()
    for number in range(1, 20):
        say(daemon, str(number))
        if number == 10:
            daemon.kill()
            daemon.start()
    assert "19 notification(s) wait for ops" in daemon.cli("status").stdout
    broker.start()
    heard = broker.events(20)
    assert [(one["reason"], one["seq"], one["board"]) for one in heard] == [
        (str(at), at + 1, "gate") for at in range(20)
    ]
    assert len({one["id"] for one in heard}) == 20
    daemon.cli("tell")
    assert "test" in [one["event"] for one in broker.events(1)]
    assert "hunter22" not in daemon.log.read_text()


def test_fleet_shows_twenty_daemons_with_their_incidents_and_approvals(tmp_path, broker, serve):
    daemons = []
    for number in range(20):
        (folder := tmp_path / str(number)).mkdir()
        extra = f"name: board-{number:02}\nnotify: {{ops: {broker.entry}}}"
        daemons.append(
            serve(
                write_site(
                    folder,
                    {"main": relight("{every: 500ms, fail: 1}")},
                    devices=DEVICES,
                    policy="{rules: []}",
                    extra=extra,
                )
            )
        )
    daemons[3].ask("simulate", values={"lit": False})
    daemons[5].kill()
    daemons[6].stop()
    broker.publish("edged/stranger\N{RIGHT-TO-LEFT OVERRIDE}/state", "[1")
    *boards, stranger = wait_for(
        lambda: (found := daemons[0].json("fleet"))[3]["approvals"] and found
    )
    assert [one["online"] for one in boards] == [number not in (5, 6) for number in range(20)]
    assert [one["name"] for one in boards if one["incidents"] or one["approvals"]] == ["board-03"]
    assert (boards[3]["approvals"][0]["id"], stranger["problems"]) == (
        daemons[3].ask("approvals")[0]["id"],
        ["its state cannot be read"],
    )
    assert r"stranger\u202e" in daemons[0].cli("fleet").stdout


def test_a_webhook_and_a_program_get_a_devices_text_as_text(tmp_path, serve):
    posts = []

    class Hook(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(
                (self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            )
            self.send_response(503 if len(posts) == 1 else 204)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (tmp_path / "token").write_text("s3cret")
        hook = f"{{webhook: 'http://127.0.0.1:{server.server_port}/', token_file: token}}"
        programs = (
            f"log: {{run: [tee, -a, {tmp_path}/told]}}, quiet: {{run: ['false'], events: incident}}"
        )
        daemon = serve(
            write_site(
                tmp_path,
                {"main": SAY},
                devices=RELAY,
                extra=f"name: gate\nnotify: {{hook: {hook}, {programs}}}",
            )
        )
        say(daemon, NASTY)
        wait_for(lambda: not any(one["waiting"] for one in daemon.ask("status")["notify"]))
        server.shutdown()
    (_, refused), (headers, taken) = posts
    assert refused == taken == json.loads((tmp_path / "told").read_text())
    assert (headers["Authorization"], headers["Idempotency-Key"]) == ("Bearer s3cret", taken["id"])
    assert (taken["reason"], taken["text"]) == (
        NASTY,
        "gate: main ended escalated: " + NASTY.replace("\x1b", r"\x1b"),
    )


@pytest.mark.usefixtures("logs")
@virtual
async def test_an_incident_is_told_once_however_often_it_is_tried(tmp_path):
    async with watching(tmp_path, relight("{again: 10m}")) as site:
        await site.store.outbox.set_recipients(["ops"])
        await site.after(7200, lit=False, curable=False)
        assert await site.after(900, curable=True) == [(13, False)]
        told = []
        while notice := site.store.outbox.next("ops"):
            told.append(notice.get("change") or notice["outcome"])
            await site.store.outbox.delivered("ops", notice["seq"])
    assert told == ["opened", "escalated", "repaired", "closed"]


async def test_a_full_outbox_drops_the_oldest_and_says_how_many(monkeypatch):
    from edged.core import entries as e

    monkeypatch.setattr(outbox, "KEPT", 5)
    with Store() as store:
        await store.outbox.set_recipients(["ops"])
        for number in range(8):
            journal = await store.create_run("main", RunOptions())
            journal.append(
                e.Moved(status="completed", ending=e.Ending("completed", str(number), "done"))
            )
            await journal.commit()
        notice = store.outbox.next("ops")
        assert (store.outbox.waiting(), notice["reason"], notice["dropped"]) == ({"ops": 5}, "3", 3)


def test_metrics_and_journal_priorities(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("JOURNAL_STREAM", "1:2")
    daemon = serve(
        write_site(
            tmp_path,
            {"main": SAY},
            devices=RELAY,
            extra=f"metrics: {{port: {(port := free_port())}}}",
        )
    )
    say(daemon, "two\nlines")
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as page:
        samples = {
            (one.name, *one.labels.values()): one.value
            for family in text_string_to_metric_families(page.read().decode())
            for one in family.samples
        }
    assert (
        samples["edged_runs_total", "escalated", "main"],
        samples["edged_device_open", "relay"],
    ) == (1, 1)
    assert [line[:3] for line in daemon.log.read_text().splitlines()] == ["<6>", "<6>", "<4>"]


class Link(socketserver.ThreadingTCPServer):
    """Relays to the broker. `break_off` drops the board's end, and the broker hears nothing."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.pairs = port, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, near, _address):
        self.pairs.append((near, far := socket.create_connection(("127.0.0.1", self.port))))
        with suppress(OSError, ValueError):
            while data := (ready := select.select([near, far], [], [])[0][0]).recv(4096):
                (far if ready is near else near).sendall(data)

    def break_off(self):
        near, far = self.pairs[-1]
        near.shutdown(socket.SHUT_RDWR)
        return far


def test_a_half_open_links_will_is_not_the_last_word(tmp_path, broker, serve):
    broker.events(0)
    with Link(broker.keys["port"]) as link:
        entry = json.dumps(broker.keys | {"port": link.server_address[1]}, default=str)
        daemon = serve(write_site(tmp_path, devices=RELAY, extra=f"notify: {{ops: {entry}}}"))
        daemon.ask("tell")
        wait_for(lambda: not daemon.ask("status")["notify"][0]["waiting"])
        with link.break_off():  # until the broker's keep-alive would have closed it
            wait_for(lambda: len(link.pairs) > 1)
            daemon.ask("tell")
            wait_for(lambda: not daemon.ask("status")["notify"][0]["waiting"])
        assert [one["online"] for one in daemon.json("fleet")] == [True]
        daemon.kill()
        link.shutdown()
        for _, far in link.pairs:
            far.close()


async def test_a_lost_link_stops_a_publish_whose_answer_has_just_come():
    answer = asyncio.get_running_loop().create_future()
    client = SimpleNamespace(publish=lambda *_, **__: asyncio.wait_for(answer, 10))  # as aiomqtt's
    publishing = asyncio.create_task(publish(client, "topic", "text"))
    await asyncio.sleep(0)
    answer.set_result(None)
    publishing.cancel()
    with pytest.raises(asyncio.CancelledError):
        await publishing
