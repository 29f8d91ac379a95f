"""The uplink repair under the shipped unit, from networkd up to a real reboot. It boots twice."""

import json

import pytest

from tests.support.daemon import wait_for

pytestmark = pytest.mark.timeout(3600)

HARDWARE = "-device i6300esb -action watchdog=none"
SHIPPED = "/usr/share/edged/systemd"
HANG = "ip -n far address flush gate; ip neighbour flush all"
"""The far side falls silent until the next boot sets it up again."""
FILES = {
    "/etc/edged/edged.yaml": """\
version: 1
state_dir: /var/lib/edged
socket: /run/edged/edged.sock
devices:
  host: {adapter: host, reboot: true}
  link:
    adapter: network
    interface: wan0
    kind: ethernet
    manager: networkd
    targets: [ping://198.51.100.1, tcp://198.51.100.2:9]
    timeout: 1s
workflows:
  uplink-reboot: {inputs: {connect_time: 5s, radio_time: 1s}, watch: false}
policy:
  rules:
    - {tools: [link.renew, link.reconnect], action: allow}
    - {tools: host.reboot, action: allow, limit: 1 per 1d}
notify:
  file: {run: [/bin/sh, -c, 'cat >> /var/lib/edged/told; echo >> /var/lib/edged/told']}
""",
    "/etc/systemd/network/wan.network": (
        "[Match]\nName=wan0\n[Network]\nAddress=192.0.2.5/24\nGateway=192.0.2.1\nIPv6AcceptRA=no\n"
    ),
    "/etc/systemd/system/far.service": """\
[Unit]
Wants=systemd-networkd.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -ec 'ip netns add far; ip link add name wan0 type veth peer name gate netns far; \\
  for one in 192.0.2.1/24 198.51.100.1 198.51.100.2; do ip -n far address add $$one dev gate; done; \\
  ip -n far link set gate up; echo 0 2147483647 > /proc/sys/net/ipv4/ping_group_range'
[Install]
WantedBy=multi-user.target
""",
}


def recovery_findings(board):
    """What doctor's checks find, as root, of the running daemon."""
    script = f"""
import json, pathlib
from edged.core.clock import Clock
from edged.setup import recovery
from edged.site.site import Site
root, site = pathlib.Path("/"), Site.load(pathlib.Path("/etc/edged/edged.yaml"), Clock())
rights = recovery.rights(site.devices.values(), site.paths.state_dir, "edged", {board.ask("status")["pid"]}, root)
print(json.dumps([*rights, recovery.watchdog(root)]))
"""
    found = json.loads(board.shell(f"/usr/lib/edged/bin/python3 -c '{script}'"))
    return {subject: level for level, subject, *_ in found}


def writes(run):
    return [(one["tool"], one["status"]) for one in run["calls"] if one["effect"] != "read"]


@pytest.fixture(scope="module", autouse=True)
def _uplink(board):
    for name, text in FILES.items():
        board.shell(f"install -Dm644 /dev/stdin {name} <<'END'\n{text}END")
    board.shell("systemctl enable --now far && systemctl restart edged")
    wait_for(lambda: board.call("link.check")["output"]["flows"])


def test_without_its_polkit_rule_a_reboot_is_a_plain_failure(board):
    run = board.call("host.reboot")
    assert (writes(run), run["error"]["code"]) == ([("host.reboot", "failed")], "internal")
    assert "51-edged-reboot.polkit.rules" in run["reason"]


def test_doctor_sees_which_of_the_shipped_files_are_installed(board):
    board.shell(f"""set -e
        cp {SHIPPED}/51-*.rules /etc/polkit-1/rules.d/
        cp {SHIPPED}/edged-watchdog.conf /etc/systemd/system.conf.d/
        systemctl daemon-reexec
    """)
    assert recovery_findings(board) == {"host": "ok", "link": "problem", "watchdog": "ok"}
    board.shell(f"cp {SHIPPED}/52-*.rules /etc/polkit-1/rules.d/")


def test_an_inhibitor_protects_an_upgrade(board):
    board.ask("rearm", tool="host.reboot")
    board.shell("systemd-run --unit=upgrade systemd-inhibit --what=shutdown sleep infinity")
    wait_for(lambda: "sleep infinity" in board.shell("systemd-inhibit --list"))
    assert writes(board.call("host.reboot")) == [("host.reboot", "failed")]
    board.shell("systemctl stop upgrade")


def test_the_board_reboots_and_the_run_ends_repaired(board):
    board.ask("rearm", tool="host.reboot")
    before = board.shell(f"{HANG}; rm /var/lib/edged/told; cat /proc/sys/kernel/random/boot_id")
    run = board.ask("run", workflow="uplink-reboot")
    board.await_boot()
    run = board.finish(run)
    assert (run["outcome"], run["reason"]) == ("repaired", "Data flows again after a reboot.")
    assert writes(run) == [("link.renew", "ok"), ("link.reconnect", "ok"), ("host.reboot", "ok")]
    assert board.shell("cat /proc/sys/kernel/random/boot_id") != before
    assert board.shell("cat /var/lib/edged/told").count("is rebooting the board") == 1


def test_a_lasting_outage_stops_at_its_limit(board):
    board.shell(HANG)
    run = board.finish(board.ask("run", workflow="uplink-reboot"))
    assert (run["outcome"], writes(run)[-1]) == ("escalated", ("host.reboot", "refused"))
    assert "its limit of 1 per 1d is spent" in run["reason"]
    assert board.ask("status")["doubts"] == []
