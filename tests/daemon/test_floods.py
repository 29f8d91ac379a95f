"""Too much of anything is refused, by a daemon under a memory cap, which then carries on.

`tools/footprint.py` times these.
"""

import json
import resource
import socket

import pytest

from edged.site.paths import locate
from tests.support.daemon import wait_for
from tests.support.site import CONTROLLER, RELAY, one_call, write_site

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)
SLOW = "      slow: {effect: read, send: \"SLOW\\n\", expect: '^(a|aa|a{1,3})+\\1$'}\n"
LOOPS = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
GROWS = """
state: {heap: {type: array, reduce: append}}
start: grow
nodes:
  grow: {set: {heap: ["{{ 'x' * 1000000 }}"]}, next: [{when: "true", to: grow}, {to: over}]}
  over: {end: done}
"""


@pytest.fixture
def daemon(tmp_path, controller, serve):
    workflows = {"loops": one_call(f"emit: '{LOOPS}'"), "grows": GROWS}
    started = serve(write_site(tmp_path, workflows, devices=CONTROLLER + SLOW + RELAY))
    resource.prlimit(started.process.pid, resource.RLIMIT_DATA, (400 << 20, 400 << 20))
    yield started
    controller.replies.clear()
    assert started.json("call", "controller.temperature") == {"celsius": 80}


def test_an_alias_bomb(daemon):
    daemon.site.write_text(daemon.site.read_text() + BOMB)
    assert "more than 100,000 values" in daemon.cli("reload").stderr


def test_a_huge_reply(daemon, controller):
    controller.replies["TEMP?"] = "x" * 5_000_000 + "\n"
    assert (
        "passed 16 KiB"
        in daemon.settle(daemon.ask("call", tool="controller.temperature"))["reason"]
    )


def test_an_oversized_message(daemon):
    with socket.socket(socket.AF_UNIX) as flood:
        flood.connect(str(locate(daemon.site).socket))
        with pytest.raises((BrokenPipeError, ConnectionResetError)):
            flood.sendall(b"[" * 500_000_000)
        assert json.loads(flood.recv(1000))["error"]["data"] == {"code": "too_large"}


def test_a_pattern_that_would_never_end(daemon, controller):
    controller.replies["SLOW"] = "a" * 200 + "!"
    assert (
        "simplify its repeats"
        in daemon.settle(daemon.ask("call", tool="controller.slow"))["reason"]
    )


def test_a_template_that_would_never_end(daemon):
    assert "200,000 turns" in daemon.json("run", "loops")["reason"]


def test_a_state_that_keeps_growing(daemon):
    daemon.ask("run", workflow="grows")
    assert "passed the limit of 32 MiB" in wait_for(
        lambda: daemon.ask("runs", limit=1)[0]["reason"]
    )
