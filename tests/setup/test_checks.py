"""`edged init` offers checks, and `edged doctor` names what they need."""

import re
import shutil

import pytest

from edged.core.clock import Clock
from edged.runtime import load_workflows
from edged.setup.doctor import examine_board
from edged.setup.starter import write_starter
from edged.site.site import Site
from edged.workflow.catalogue import SHIPPED
from tests.support.checks import load
from tests.support.mounts import mountinfo

SYSTEMD = SHIPPED.with_name("systemd")


def lay_out(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")


def test_init_offers_a_check_for_each_service_disk_link_and_port_and_all_load(tmp_path):
    wants = "etc/systemd/system/multi-user.target.wants"
    lay_out(
        tmp_path,
        {f"{wants}/{name}.service": "" for name in ("collector", "vpn@site", "once", "getty@tty1")}
        | {
            "etc/systemd/system/collector.service": "[Service]",
            "usr/lib/systemd/system/vpn@.service": "[Service]\nType=notify",
            "usr/lib/systemd/system/once.service": "[Service]\nType=oneshot",
            "usr/lib/systemd/system/getty@.service": "[Service]",
            "proc/self/mountinfo": mountinfo(
                "/dev/mmcblk0p2 / ext4 rw",
                "/dev/mmcblk0p1 /boot vfat ro",
                "tmpfs /run tmpfs rw",
                "/dev/sda1 /var/data ext4 rw",
                "/dev/sda1 /srv ext4 rw",
            ),
            "dev/serial/by-id/usb-u-blox: GNSS": "",
        }
        | {
            f"sys/class/net/{name}/{file}": text
            for name, state in (("wwan0", "unknown"), ("eth1", "down"))
            for file, text in (("type", "1"), ("operstate", state), ("device", ""))
        },
    )
    file, *_ = write_starter(tmp_path / "site" / "edged.yaml", tmp_path)
    devices, _, rest = file.read_text().partition("\nchecks:\n")
    file.write_text(f"{devices}\nchecks:\n" + re.sub(r"(?m)^  # (\S+: \{)", r"  \1", rest))
    workflows = load_workflows(Site.load(file, Clock()))
    assert {name: one.description for name, one in workflows.items() if name != "board"} == {
        "collector": "unit collector.service",
        "vpn-site": "unit vpn@site.service",
        "root": "disk /",
        "var-data": "disk /var/data",
        "wwan0": "link wwan0",
        "serial-1": "file /dev/serial/by-id/usb-u-blox: GNSS",
        "memory": "the board",
        "load": "the board",
        "clock": "clock synchronized",
    }


def concerns(folder, check, user="nobody"):
    site, _ = load(folder, f"c: {{{check}}}")
    found = examine_board(site.file, user, folder)
    return [f"{one.text} | {one.fix}" for one in found if one.subject == "c"]


@pytest.mark.parametrize(
    ("check", "drop_in"),
    [
        ("ping: 192.0.2.1", "ping.conf"),
        ("clock: synchronized", "clock.conf"),
        ("file: /tmp/heartbeat", "read-all.conf"),
        ("file: /etc/shadow, changed: checksum", "read-all.conf"),
        ("process: job, open_files: 100", "read-all.conf"),
        ("process: job, start: /bin/true", "scripts.conf"),
    ],
)
def test_doctor_names_the_drop_in_until_it_is_installed(tmp_path, check, drop_in):
    (folder := tmp_path / "etc/systemd/system/edged.service.d").mkdir(parents=True)
    shutil.copy(SYSTEMD / "edged.service", folder.parent)
    [concern] = concerns(tmp_path, check)
    shutil.copy(re.search(rf"\S+/{drop_in}", concern)[0], folder)
    assert concerns(tmp_path, check) == []


def test_doctor_names_a_missing_unit_rule_or_program_and_nothing_needless(tmp_path):
    check = "process: job, restart: job"
    unit, rule = concerns(tmp_path, check)
    assert unit.startswith("there is no unit job.service")
    assert 'add "job.service" to' in rule
    lay_out(tmp_path, {"etc/systemd/system/job.service": ""})
    assert concerns(tmp_path, check, "root") == []
    lay_out(tmp_path, {"etc/polkit-1/rules.d/50-edged.rules": 'var edgedUnits = ["job.service"];'})
    assert concerns(tmp_path, check)[0].startswith("no polkitd reads the rule for job.service")
    lay_out(tmp_path, {"usr/lib/polkit-1/polkitd": ""})
    assert concerns(tmp_path, check) == []
    assert concerns(tmp_path, "file: /etc/shadow, newer_than: 1d") == []
    assert "is not a program that can be run" in concerns(tmp_path, "program: ./missing")[0]
