"""Traces: what they hold, and that they arrive."""

import fcntl
import gzip
import os
import pty
import select
import shutil
import struct
import subprocess
import termios
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from edged import ChatModel, Command, Store, create_react_agent, export_traces, tool
from edged.testing import ScriptedModel
from tests.support.broker import free_port
from tests.support.daemon import wait_for
from tests.support.fleet import DEVICES, MAIN, pulses, waiting_approval

pytestmark = pytest.mark.slow


@contextmanager
def collector(status=200):
    """A simulated one, which gives the spans that it has taken."""
    spans = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = gzip.decompress(self.rfile.read(int(self.headers["Content-Length"])))
            spans.extend(
                ExportTraceServiceRequest.FromString(body).resource_spans[0].scope_spans[0].spans
            )
            self.send_response(status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", spans
        finally:
            server.shutdown()


@tool(effect="idempotent")
def fan(percent: int) -> int:
    return percent


def run_an_agent(store):
    model = ChatModel(ScriptedModel(("fan", {"percent": 5}), "Done."))
    graph, config = (
        create_react_agent(model, [fan], checkpointer=store),
        {"configurable": {"thread_id": "t"}},
    )
    graph.invoke({"messages": "Cool it"}, config)
    graph.invoke(Command(resume=True), config)


def test_a_trace_has_the_run_its_nodes_calls_decisions_and_waits():
    with collector() as (url, spans), export_traces(store := Store(), url):
        run_an_agent(store)
    names = {one.span_id: one.name for one in spans}
    assert [(one.name, names.get(one.parent_span_id)) for one in spans] == [
        ("run graph", None),
        ("node agent", "run graph"),
        ("decision", "node agent"),
        ("node tools", "run graph"),
        ("wait approval", "node tools"),
        ("call python.fan", "node tools"),
        ("node agent", "run graph"),
        ("decision", "node agent"),
    ]
    assert (len(names), len({one.trace_id for one in spans})) == (len(spans), 1)
    assert all(0 < one.start_time_unix_nano <= one.end_time_unix_nano for one in spans)


@pytest.mark.parametrize(("status", "sent_again"), [(503, True), (400, False)])
def test_what_a_collector_could_not_take_is_sent_the_next_time(status, sent_again):
    store = Store()
    with (
        collector(status) as (url, _),
        pytest.warns(UserWarning, match=f"answered {status}"),
        export_traces(store, url),
    ):
        run_an_agent(store)
    with collector() as (url, spans), export_traces(store, url):
        pass
    assert bool(spans) == sent_again


@contextmanager
def receiver(port):
    """otel-tui, which embeds the OpenTelemetry Collector. It gives the screen, after some keys."""
    if not (program := shutil.which("otel-tui")):
        pytest.skip("needs otel-tui, which `make test` gets with micromamba")
    import pyte

    near, far = pty.openpty()
    fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", 60, 220, 0, 0))
    stream = pyte.ByteStream(screen := pyte.Screen(220, 60))

    def look(keys=b""):
        os.write(near, keys)
        while select.select([near], [], [], 0.3)[0]:
            stream.feed(os.read(near, 1 << 16))
        return "\n".join(screen.display)

    options = f"--host 127.0.0.1 --http {port} --grpc {free_port()} --disable-internal-metrics"
    with subprocess.Popen(
        ["setsid", "--ctty", program, *options.split()],
        stdin=far,
        stdout=far,
        stderr=far,
        env=os.environ | {"TERM": "xterm"},
    ) as process:
        try:
            yield look
        finally:
            process.kill()
            os.close(near), os.close(far)


def test_a_real_receiver_gets_one_trace_of_a_run_that_spans_a_restart(tmp_path, serve):
    port = free_port()
    (tmp_path / "main.yaml").write_text(MAIN)
    (site := tmp_path / "edged.yaml").write_text(
        f"version: 1\nname: gate\n{DEVICES}traces: {{url: 'http://127.0.0.1:{port}'}}\n"
    )
    approval = waiting_approval(daemon := serve(site))
    daemon.ask("follow", run=approval["run"], until="person")  # so that it is on disk
    daemon.kill()
    daemon.start()
    daemon.ask("simulate", values={"lit": False})
    daemon.ask("approve", approval=approval["id"])
    daemon.ask("follow", run=approval["run"])
    assert pulses(daemon) == 1  # with no collector there
    wait_for(lambda: "traces cannot be sent" in daemon.log.read_text())
    with receiver(port) as look:
        listed = wait_for(lambda: "run main" in (seen := look()) and seen)
        timeline = look(b"\r")
    assert listed.count("run main") == 1
    assert [one in timeline for one in ("wait approval", "call relay.pulse", "call lamp.read")] == [
        True
    ] * 3
