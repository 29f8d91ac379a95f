"""`edged why` on the real journal, after faults that really happen to an ARM64 kernel."""

import json
import shlex

import pytest

from edged.diagnosis.lines import BOOTING
from tests.support.daemon import wait_for

pytestmark = pytest.mark.timeout(3600)

WHY = "edged why --no-model"


def why(board):
    return json.loads(board.shell(f"journalctl --sync && {WHY} --json 2>/dev/null"))


def service(board, *command, properties=()):
    """Run a program that fails as a service, and wait until systemd has logged its end."""
    unit = f"fault-{board.shell('echo $$')}"
    options = [f"--unit={unit}", *(f"--property={one}" for one in properties)]
    board.shell(f"! systemd-run --quiet --wait {shlex.join([*options, *command])}")
    wait_for(lambda: "Failed with result" in board.shell(f"journalctl -u {unit}"))


def logged(board, text):
    wait_for(lambda: text in board.shell("journalctl --dmesg"))


def run_out_of_memory(board):
    service(board, "python3", "-c", "b'x' * 10**9", properties=["MemoryMax=40M"])
    logged(board, "Killed process")


def fill_a_disk(board):
    board.shell("mkdir /run/small && mount -t tmpfs -o size=1m none /run/small")
    service(board, "cp", "/dev/zero", "/run/small/recording")


def write_to_a_worn_disk(board):
    service(board, "dd", "if=/dev/zero", "of=/dev/nvme0n1", "count=8", "bs=4k", "conv=fsync")
    logged(board, "dev nvme0n1")


def crash(board):
    service(board, "python3", "-c", "import ctypes; ctypes.string_at(0)")


def open_without_the_right(board):
    service(board, "python3", "-c", "open('/dev/ttyS0')", properties=["User=nobody"])


def look_up_a_name(board):
    """The guest has no network card."""
    service(board, "python3", "-c", "import socket; socket.getaddrinfo('broker.invalid', 1883)")


def unplug_a_dongle(board):
    board.plug_in_dongle()
    logged(board, "now attached to ttyUSB0")
    board.monitor("device_del", id="dongle")
    logged(board, "now disconnected from ttyUSB0")


FAULTS = {
    "out_of_memory": run_out_of_memory,
    "disk_full": fill_a_disk,
    "storage_failing": write_to_a_worn_disk,
    "process_crashed": crash,
    "permission_denied": open_without_the_right,
    "dns_failure": look_up_a_name,
    "usb_fault": unplug_a_dongle,
}


@pytest.fixture
def blank(board):
    """The board, past its boot and with an empty journal."""
    wait_for(lambda: float(board.shell("cat /proc/uptime").split()[0]) > BOOTING)
    board.shell("journalctl --sync && journalctl --rotate && journalctl --vacuum-size=1")
    return board


def test_healthy_boots_have_no_findings_and_the_last_boot_is_read(board):
    first = why(board)
    assert (first["findings"], first["lines_read"] > 300) == ([], True)
    board.reboot()
    both = why(board)
    assert (both["findings"], both["lines_read"] > first["lines_read"] + 300) == ([], True)


@pytest.mark.parametrize("cause", FAULTS)
def test_a_real_fault_is_named_first(blank, cause):
    FAULTS[cause](blank)
    findings = why(blank)["findings"]
    assert [one["cause"] for one in findings[:1]] == [cause], findings
    journal = blank.shell("journalctl --no-hostname --no-pager")
    messages = [line["text"].partition(": ")[2] for line in findings[0]["lines"]]
    assert messages
    assert [one for one in messages if one not in journal] == []


def test_the_daemon_diagnoses_from_inside_its_sandbox(blank):
    crash(blank)
    run = blank.call("host.why")
    assert run["outcome"] == "done", run["reason"]
    assert run["output"]["causes"] == ["process_crashed"]


def test_a_user_who_cannot_read_the_journal_is_not_told_that_all_is_well(board):
    nobody = "setpriv --reuid nobody --regid nogroup --clear-groups"
    said = board.shell(f"{nobody} {WHY} 2>&1; echo $?")
    assert ("systemd-journal" in said, "healthy" in said, said[-1]) == (True, False, "1")
