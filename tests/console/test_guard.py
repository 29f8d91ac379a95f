"""Only a browser on this machine that has the token can use the console."""

import http.client
import json
from urllib.parse import urlencode, urlsplit

import psutil

from edged.report.plots import plots_of
from edged.views.status import PastSample
from tests.support.daemon import wait_for
from tests.support.fleet import pulses, waiting_approval


def test_it_needs_its_token_its_host_and_its_origin(fleet):
    board = fleet.board("gate")
    approval = waiting_approval(board)
    call = {"tool": approval["tool"], "args": approval["args"]}

    def ask(path, form=None, **headers):
        connection = http.client.HTTPConnection(own.netloc)
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        with connection.getresponse() as response:
            assert "default-src 'none'" in response.headers["content-security-policy"]
            connection.close()
            return response.status

    with fleet.console(site=board.site) as address:
        own = urlsplit(address)
        page, origin = f"{own.path}boards/gate", f"http://{own.netloc}"
        form = {"do": "approve", "id": approval["id"], "call": json.dumps(call)}
        listening = [
            one.laddr.ip
            for one in psutil.Process(fleet.console_process.pid).net_connections()
            if one.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]
        assert [ask(page), ask(page, Host="localhost:8000")] == [200, 200]
        refused = [
            ask("/"),
            ask("/boards/gate"),
            ask(f"{own.path[:-2]}/boards/gate"),
            ask("/%ff/static/console.js"),
            ask(page, Host="rebound.example"),
            ask(page, Host="127.0.0.1.rebound.example"),
            ask(f"{page}/answer", form),
            ask(f"{page}/answer", form, Origin="null"),
            ask(f"{page}/answer", form, Origin="http://127.0.0.1:1"),
            ask("/boards/gate/answer", form, Origin=origin),
        ]
        assert set(refused) == {403}
        assert ask(f"{page}/answer?{urlencode(form)}") == 405
        assert ask(f"{own.path}static/../app.py") == 404
        assert ask(f"{own.path}boards/barn/answer", form, Origin=origin) == 404
        for wrong in ({"call": "{"}, {"call": "null"}, {"do": "reload"}):
            assert ask(f"{page}/answer", form | wrong, Origin=origin) == 400
        assert (
            ask(f"{page}/answer", form | {"call": json.dumps(call | {"args": {}})}, Origin=origin)
            == 503
        )
        assert len(board.ask("approvals")) == 1
        assert ask(f"{page}/answer", form, Origin=origin) == 303
    wait_for(lambda: pulses(board) == 1)


def test_each_number_that_was_read_gets_a_plot_and_a_failed_read_leaves_a_gap():
    def sample(second, verdict, *readings):
        return PastSample(f"2026-01-01T00:00:{second:02}+00:00", verdict, "", readings)

    plots = plots_of(
        [
            sample(0, "healthy", 'a.b read {"id":7,"t":{"c":20},"word":"x"}'),
            sample(10, "unknown"),
            sample(20, "healthy", 'a.b read {"id":7,"t":{"c":3...'),
            sample(40, "failing", 'a.b read {"id":7,"t":{"c":80.5}}', "a.b read true"),
        ]
    )
    assert [(one.name, one.low, one.high) for one in plots] == [
        ("a.b t.c", "20", "80.5"),
        ("a.b id", "7", "7"),
        ("a.b (2)", "true", "true"),
    ]
    assert plots[0].points == [(7, 63, "20", "healthy"), (293, 7, "80.5", "failing")]
