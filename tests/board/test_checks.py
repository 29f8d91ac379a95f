"""Checks inside the shipped unit's sandbox: each works, or names the drop-in that makes it work."""

import shlex

import pytest

from tests.board.test_service import property_of, with_drop_ins
from tests.support.daemon import wait_for

pytestmark = [pytest.mark.release, pytest.mark.timeout(3600)]

SITE = """\
version: 1
state_dir: /var/lib/edged
socket: /run/edged/edged.sock
check_defaults: {every: 1h, timeout: 1m}
checks:
  example: {process: sleep, restart: example.service}
  unit: {unit: dbus.service, memory: 50%, children: 5}
  init: {process: systemd, user: root}
  root: {disk: /dev/vda, below: 99%, writable: true, service_time: 1m}
  board: {memory: 99%, load: 99}
  passwd: {file: /etc/passwd, mode: 644, contains: ^root}
  loopback: {link: lo}
  bus: {socket: /run/dbus/system_bus_socket}
  closed: {tcp: "127.0.0.1:1", reachable: false}
  script: {program: test -d /etc}
  ping: {ping: 127.0.0.1}
  clock: {clock: synchronized}
  heartbeat: {file: /tmp/heartbeat}
  secret: {file: /root/secret, contains: x}
  files: {of: init, open_files: 9999}
  forked: {pidfile: /run/forked.pid, start: /usr/local/bin/forked, verify: 5s}
"""
START = "#!/bin/sh\nbusybox tail -f /dev/null &\necho $! > /run/forked.pid\n"
NEEDS = {
    "ping": "ping.conf",
    "clock": "clock.conf",
    "heartbeat": "read-all.conf",
    "files": "read-all.conf",
    "secret": "read-all.conf",
}


@pytest.fixture(scope="module", autouse=True)
def _site(board):
    board.shell(
        f"printf %s {shlex.quote(SITE)} > /etc/edged/edged.yaml && "
        f"printf %s {shlex.quote(START)} > /usr/local/bin/forked && chmod +x /usr/local/bin/forked && "
        "touch /tmp/heartbeat && mkdir -p /root && echo x > /root/secret && chmod 600 /root/secret && "
        "echo 1 0 > /proc/sys/net/ipv4/ping_group_range && systemctl start example && systemctl restart edged"
    )


def run(board, name):
    """After the first samples, which are all taken at once, and keep the emulator busy."""
    wait_for(lambda: all(one["sample"] for one in board.ask("status")["watches"]))
    return board.finish(board.ask("run", workflow=name))


def test_most_checks_need_no_more_than_the_shipped_unit_gives(board):
    names = ("unit", "init", "root", "board", "passwd", "loopback", "bus", "closed", "script")
    runs = {name: run(board, name) for name in names}
    assert {name: one["reason"] for name, one in runs.items() if one["outcome"] != "healthy"} == {}


def test_a_killed_service_is_restarted_through_polkit(board):
    board.shell(f"kill {property_of(board, 'MainPID', 'example')}")
    wait_for(lambda: property_of(board, "ActiveState", "example") == "inactive")
    assert run(board, "example")["outcome"] == "repaired"
    assert property_of(board, "ActiveState", "example") == "active"


def test_the_others_are_unknown_until_they_have_the_drop_in_that_doctor_names(board):
    said = board.shell("edged doctor", check=False).split("problem")
    for name, drop_in in NEEDS.items():
        assert run(board, name)["outcome"] == "unknown"
        assert [one for one in said if one.strip().startswith(f"{name}:") and drop_in in one]
    with_drop_ins(board, "ping", "clock", "read-all")
    outcomes = {name: run(board, name)["outcome"] for name in NEEDS}
    assert outcomes == dict.fromkeys(NEEDS, "healthy") | {"clock": "escalated"}  # it has no NTP


def test_what_a_start_script_forks_outlives_edged(board):
    with_drop_ins(board, "scripts")
    assert run(board, "forked")["outcome"] == "repaired"
    board.shell("systemctl stop edged && grep -q tail /proc/$(cat /run/forked.pid)/cmdline")
