"""The packages, installed by apt on a board with no network and no compiler. The tests run in order."""

import json
import shlex
import shutil
import subprocess

import pytest

from tests.board.conftest import BUILT, Board
from tests.support.daemon import wait_for
from tests.support.packages import ROOT, TRIAGE, UNKNOWN_FAULT, package

pytestmark = [pytest.mark.release, pytest.mark.timeout(7200)]

RELAY, LAMP = 0, 1
LIBRARIES = "/usr/lib/edged/model-packages"
APT = "DEBIAN_FRONTEND=noninteractive apt -y -qq"
SITE = """\
version: 1
state_dir: /var/lib/edged
socket: /run/edged/edged.sock
model: {name: default, timeout: 2h}
devices:
  relay: {adapter: gpio, line: RELAY, direction: output, safe: active}
  lamp: {adapter: gpio, chip: 9030000.pl061, line: 1, direction: output, safe: inactive}
policy:
  rules:
    - {tools: lamp.write, action: allow}
    - {tools: relay.pulse, action: ask}
"""
LOADED = (
    "from edged.model.local import llama; llama._start(); print(open('/proc/self/maps').read())"
)


def later_version(deb, folder):
    subprocess.run(["dpkg-deb", "--raw-extract", deb, tree := folder / "tree"], check=True)
    subprocess.run(["sed", "-i", r"/^Version:/s/$/.1/", tree / "DEBIAN/control"], check=True)
    subprocess.run(["dpkg-deb", "--build", "-Znone", tree, folder / "later.deb"], check=True)
    shutil.rmtree(tree)


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    """It has the packages on a second disk."""
    folder, stick = tmp_path_factory.mktemp("board"), tmp_path_factory.mktemp("stick")
    for name in ("edged", "edged-model"):
        shutil.copy(package(name, "arm64"), stick)
    later_version(package("edged", "arm64"), stick)
    subprocess.run(["mke2fs", "-q", "-t", "ext4", "-d", stick, folder / "stick", "1G"], check=True)
    subprocess.run(["tools/board/image.sh", BUILT / "base", folder / "bare"], check=True, cwd=ROOT)
    made = Board(folder, "-drive file=stick,format=raw,if=virtio,readonly=on", folder / "bare")
    try:
        made.boot()
        made.shell("mkdir -p /media/stick && mount -o ro /dev/vdb /media/stick")
        yield made
    finally:
        made.cut_power()
        shutil.rmtree(folder)
        shutil.rmtree(stick)


def test_one_apt_install_gives_passing_checks(board):
    assert board.shell("type -p gcc cc edged; ip -brief route", check=False) == ""
    board.shell(f"cd /media/stick && {APT} install ./edged_*.deb")
    wait_for(lambda: {one["sample"] for one in board.ask("status")["watches"]} == {"healthy"})
    print(status := board.shell("edged status"))
    rows = [line.split()[:2] for line in status.splitlines()]
    assert [[name, "healthy"] in rows for name in ("root", "memory", "board")] == [True] * 3
    assert board.shell("systemctl is-enabled edged; stat -c %G /dev/gpiochip0") == "enabled\ngpio"


def test_without_the_model_it_says_so_once(board):
    board.shell(f"printf %s {shlex.quote(SITE)} > /etc/edged/edged.yaml && systemctl restart edged")
    assert board.shell("journalctl --sync; journalctl -u edged").count("edged-model") == 1
    board.shell(f"echo {shlex.quote(UNKNOWN_FAULT)} > /root.log")
    assert board.shell("edged why --file /root.log").count("edged-model") == 1


def test_the_running_daemon_finds_the_model_once_it_is_installed(board):
    board.shell(f"cd /media/stick && {APT} install ./edged-model_*.deb")
    assert board.ask("status")["model"]["problem"] is None


def test_the_model_runs_on_a_cortex_a72_and_uses_dot_products_on_an_a76(board):
    def cause_and_library():
        said = board.shell("edged why --file /root.log --json 2>/dev/null")
        [finding] = json.loads(said)["findings"]
        maps = board.shell(f'PYTHONPATH={LIBRARIES} /usr/lib/edged/bin/python3 -c "{LOADED}"')
        [library] = {word.rpartition("/")[2] for word in maps.split() if "libggml-cpu" in word}
        return finding["cause"], finding["by"], library

    assert cause_and_library() == ("camera_fault", "model", "libggml-cpu-armv8.0_1.so")
    board.reboot(cpu="cortex-a76")
    board.shell("mount -o ro /dev/vdb /media/stick")
    assert cause_and_library() == ("camera_fault", "model", "libggml-cpu-armv8.2_2.so")


def test_the_model_decides_inside_the_sandbox(board):
    board.shell(f"cd /etc/edged && printf %s {shlex.quote(TRIAGE)} > triage.yaml")
    board.shell("echo 'workflows: {triage: {}}' >> /etc/edged/edged.yaml && systemctl reload edged")
    [decision] = board.finish(board.ask("run", workflow="triage"))["decisions"]
    assert (decision["choice"], decision["by"]) == ("disk", "model"), decision["note"]


def test_the_model_can_be_removed_by_itself(board):
    board.shell(f"{APT} remove edged-model")
    assert "llama.cpp is not installed" in board.ask("status")["model"]["problem"]
    board.shell(f"test ! -e {LIBRARIES}")


def test_an_upgrade_keeps_the_site_file_an_open_run_and_the_levels(board):
    board.call("lamp.write", active=True)
    waiting = board.call("relay.pulse", duration="200ms")
    assert waiting["waiting_for"] == "approval"
    site = board.shell("cat /etc/edged/edged.yaml")
    pid, relay, lamp = board.ask("status")["pid"], board.edges(RELAY), board.edges(LAMP)

    board.shell(f"{APT} install /media/stick/later.deb")
    assert board.shell("dpkg-query -W edged").endswith(".1")
    assert board.ask("status")["pid"] != pid
    assert board.shell("cat /etc/edged/edged.yaml") == site
    assert (board.edges(RELAY), board.edges(LAMP), lamp[-1]) == (relay, lamp, "1")

    board.ask("approve", approval=waiting["waiting"][0]["id"])
    assert board.finish(waiting)["outcome"] == "done"
    assert board.edges(RELAY) == relay + "01"


def test_removal_leaves_the_outputs_safe_and_keeps_the_data(board):
    board.shell(f"{APT} remove edged")
    assert (board.edges(RELAY)[-1], board.edges(LAMP)[-2:]) == ("1", "10")
    board.shell(
        "test -s /var/lib/edged/edged.db -a -s /etc/edged/edged.yaml -a ! -e /usr/lib/edged"
    )
    assert board.shell("systemctl is-active edged", check=False) == "inactive"


def test_a_purge_removes_the_data(board):
    board.shell(f"{APT} purge edged edged-model")
    assert board.shell("find /etc /usr /var/lib /var/cache -xdev -name '*edged*'") == ""
