"""What `edged doctor` says of the watchdog, and of the rights to reboot and to reconnect."""

from pathlib import Path

import pytest

from edged.core.clock import Clock
from edged.setup import recovery
from edged.site.site import Site
from tests.support.mounts import mountinfo

SHIPPED = Path(__file__).parents[2] / "systemd"
DEVICE = "sys/class/watchdog/watchdog0"
DROP_IN = "etc/systemd/system.conf.d"
RUNNING = {
    f"{DEVICE}/state": "active\n",
    f"{DEVICE}/identity": "Broadcom BCM2835 Watchdog timer\n",
    f"{DEVICE}/timeout": "14\n",
    f"{DROP_IN}/edged-watchdog.conf": (SHIPPED / "edged-watchdog.conf").read_text(),
}
SITE = """\
version: 1
state_dir: /var/lib/edged
devices:
  host: {adapter: host, reboot: true}
  link: {adapter: network, interface: wwan0, kind: cellular, targets: [ping://192.0.2.1, ping://192.0.2.2]}
  lamp: {adapter: gpio, line: LAMP}
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.mark.parametrize(
    ("files", "level", "says"),
    [
        (RUNNING, "ok", "BCM2835 Watchdog timer resets a hung board after 14s"),
        ({}, "warning", "there is no hardware watchdog"),
        ({f"{DEVICE}/state": "inactive", "etc/systemd/system.conf": "#RuntimeWatchdogSec=9"}, "warning", "does not use it"),
        (RUNNING | {f"{DROP_IN}/z.conf": "RuntimeWatchdogSec=off"}, "warning", "another program"),
        (RUNNING | {f"{DEVICE}/state": "inactive"}, "warning", "configured, but not running"),
        (RUNNING | {f"{DEVICE}/identity": "Software Watchdog"}, "warning", "softdog"),
        (RUNNING | {f"{DROP_IN}/z.conf": "RebootWatchdogSec=0"}, "warning", "during a reboot"),
    ],
)  # fmt: skip
def test_the_watchdog(tmp_path, files, level, says):
    write(tmp_path, files)
    found, _, text, fix = recovery.watchdog(tmp_path)
    assert (found, says in text, bool(fix)) == (level, True, level != "ok")


def rights(root, user="edged"):
    write(root, {"edged.yaml": SITE})
    site = Site.load(root / "edged.yaml", Clock())
    return list(recovery.rights(site.devices.values(), site.paths.state_dir, user, None, root))


def test_each_missing_right_names_the_shipped_rules_that_grant_it(tmp_path):
    found = rights(tmp_path)
    assert [one[:2] for one in found] == [("problem", "host"), ("problem", "link")]
    for name in (fix.split()[-1] for *_, fix in found):
        write(tmp_path, {f"etc/polkit-1/rules.d/{name}": (SHIPPED / name).read_text()})
    assert {one[0] for one in rights(tmp_path)} == {"problem"}
    write(tmp_path, {"usr/lib/polkit-1/polkitd": ""})
    assert [one[:2] for one in rights(tmp_path)] == [("ok", "host"), ("ok", "link")]
    assert {one[0] for one in rights(tmp_path, "pi")} == {"problem"}


def test_a_store_that_a_reboot_would_erase_is_a_problem_even_for_root(tmp_path):
    write(tmp_path, {"proc/self/mountinfo": mountinfo("tmpfs /var tmpfs rw")})
    [(level, subject, text, _)] = rights(tmp_path, "root")
    assert (level, subject, "/var/lib/edged is on tmpfs" in text) == ("problem", "host", True)
