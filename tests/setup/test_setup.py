import json
import os
import re
import subprocess
import sys

import fastjsonschema
import pytest

from edged.core.clock import Clock
from edged.runtime import load_workflows, site_warnings
from edged.setup.doctor import examine_board
from edged.setup.schemas import schema_of
from edged.setup.starter import write_starter
from edged.site.site import Site
from edged.syntax import Source
from edged.workflow.catalogue import SHIPPED
from tests.support.daemon import edged
from tests.support.site import CONTROLLER, write_site

ROOT = SHIPPED.parent


def test_init_lists_a_boards_devices_and_every_line_of_it_can_be_used(tmp_path):
    board = {
        "dev/serial/by-id/usb-Quectel_EC25: x-if02": "",
        "dev/gpiochip0": "",
        "sys/class/tty/ttyAMA0/type": "32",
        "sys/class/tty/ttyS3/type": "0",
        "sys/class/net/can0/type": "280",
        "sys/class/net/eth0/type": "1",
        "sys/class/i2c-dev/i2c-1/name": "bcm2835 (i2c@7e804000)",
    }
    for name, text in board.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    file, unit, _ = write_starter(tmp_path / "my site" / "edged.yaml", tmp_path)
    file.write_text(re.sub(r"(?m)^  # (\w+\d: \{)", r"  \1", file.read_text()))
    assert [one.wiring for one in Site.load(file, Clock()).devices.values()] == [
        "host",
        "can:can0",
        "gpio:/dev/gpiochip0:0",
        "i2c:1:0x76",
        "uart:/dev/serial/by-id/usb-Quectel_EC25: x-if02",
        "uart:/dev/ttyAMA0",
    ]
    assert f'ExecStart="{sys.executable}" -m edged serve' in unit.read_text()
    assert f'"EDGED_CONFIG={file}"' in unit.read_text()


def test_from_init_to_a_running_daemon(tmp_path, serve):
    assert edged("init", cwd=tmp_path).returncode == 0
    assert "exists already" in edged("init", cwd=tmp_path).stderr
    assert edged("doctor", cwd=tmp_path).returncode == 0
    assert [one["workflow"] for one in serve(tmp_path / "edged.yaml").ask("status")["watches"]] == [
        "board"
    ]


def test_doctor_names_each_problem_and_its_fix_and_opens_nothing(tmp_path, controller, monkeypatch):
    monkeypatch.setenv("EDGED_MODELS", str(tmp_path))
    devices = CONTROLLER + "    secrets: {pin: pin}\n  gone: {adapter: can, interface: nosuch0}\n"
    (tmp_path / "state").mkdir()
    (tmp_path / "state" / "edged.db").write_text("not a database" * 100)
    findings = examine_board(
        write_site(tmp_path, devices=devices, extra="model: {name: default}"), "nobody"
    )
    problems = "\n".join(f"{one.text} | {one.fix}" for one in findings if one.level == "problem")
    for wanted in (
        "pin does not exist",
        "nobody may not use",
        f"(process {os.getpid()}) holds",
        "nosuch0 does not exist",
        "edged model pull",
        "chown nobody:",
        "not a database",
    ):
        assert wanted in problems
    assert controller.received == []


@pytest.mark.parametrize("file", sorted(ROOT.glob("config/*.yaml")), ids=lambda file: file.stem)
def test_the_worked_site_files_load_with_no_concern(file):
    site = Site.load(file, Clock())
    assert [
        note
        for note in site_warnings(site, load_workflows(site))
        if "approver" not in note and "model" not in note
    ] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        ("site", "config/*.yaml"),
        ("workflow", "graphs/*/workflow.yaml"),
        ("cases", "graphs/*/cases.yaml"),
        ("profile", "adapters/*/*/profiles/*.yaml"),
    ],
)
def test_the_published_schemas_are_current_take_the_shipped_files_and_refuse_a_typo(kind, pattern):
    assert json.loads((ROOT / "config" / "schemas" / f"{kind}.json").read_text()) == schema_of(
        kind
    ), f"run `edged schema {kind}`"
    validate = fastjsonschema.compile(schema_of(kind))
    files = [validate(Source.read(path).load().plain()) for path in ROOT.glob(pattern)]
    with pytest.raises(fastjsonschema.JsonSchemaValueException, match="vesrion"):
        validate(files[0] | {"vesrion": 1})


def test_bash_completes_a_command():
    script = f"{edged('completion', 'bash').stdout}\nCOMP_WORDS=(edged doc); COMP_CWORD=1; _edged_completion edged; echo $COMPREPLY"
    path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"  # noqa: PTH120
    assert (
        subprocess.run(
            ["bash", "-c", script], capture_output=True, text=True, env=os.environ | {"PATH": path}
        ).stdout
        == "doctor\n"
    )


def test_check_says_when_an_input_names_a_unit_that_the_host_does_not_list(tmp_path):
    (tmp_path / "edged.yaml").write_text(
        "version: 1\ndevices: {host: {adapter: host}}\nworkflows: {service: {inputs: {unit: web}}}\n"
    )
    assert "'web' is not listed in the host's 'units'" in edged("check", cwd=tmp_path).stdout


def test_check_says_when_an_earlier_rule_takes_away_a_limit(tmp_path):
    rules = (
        "[{tools: 'relay.*', action: allow}, {tools: relay.pulse, action: allow, limit: 2 per 6h}]"
    )
    assert (
        "never applies to relay.pulse"
        in edged("check", "-c", write_site(tmp_path, policy=f"{{rules: {rules}}}")).stdout
    )


@pytest.mark.parametrize(("megabytes", "large"), [(1000, "does not fit"), (3500, "fits")])
def test_doctor_says_which_model_fits(tmp_path, megabytes, large):
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc" / "meminfo").write_text(f"MemAvailable: {megabytes}000 kB")
    findings = examine_board(write_site(tmp_path), None, tmp_path)
    [tiers] = [one.text for one in findings if one.subject == "model tiers"]
    assert ("default fits" in tiers, f"large {large}" in tiers) == (True, True)


def test_a_pis_bluetooth_port_is_not_offered_and_doctor_warns_of_it(tmp_path, controller):
    for port in ("ttyAMA0", "ttyS0"):
        (tmp_path / "sys/class/tty" / port).mkdir(parents=True)
        (tmp_path / "sys/class/tty" / port / "type").write_text("32\n")
    (tmp_path / "sys/class/tty/ttyAMA0/device/of_node/bluetooth").mkdir(parents=True)
    offered = write_starter(tmp_path / "first" / "edged.yaml", tmp_path)[0].read_text()
    assert re.findall(r"/dev/tty\w+", offered) == ["/dev/ttyS0"]

    file = write_site(tmp_path, devices=CONTROLLER)
    [port] = Site.load(file, Clock()).devices["controller"].adapter.paths()
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/serial1").symlink_to(port)
    assert any("Bluetooth" in one.text for one in examine_board(file, None, tmp_path))


def test_no_worked_site_file_takes_a_pi_4s_bluetooth_port():
    sites = [Site.load(file, Clock()) for file in ROOT.glob("config/*.yaml")]
    assert "uart:/dev/ttyAMA0" not in [
        one.wiring for site in sites for one in site.devices.values()
    ]


def test_doctor_says_what_an_installed_unit_hides_and_the_shipped_one_hides_nothing(tmp_path):
    def warnings():
        findings = examine_board(write_site(tmp_path), None, tmp_path)
        return [one.text.split()[0] for one in findings if one.subject == "unit"]

    (tmp_path / "proc").symlink_to("/proc")
    (drop_ins := tmp_path / "etc/systemd/system/edged.service.d").mkdir(parents=True)
    drop_ins.with_suffix("").write_text((ROOT / "systemd/edged.service").read_text())
    assert warnings() == []
    (drop_ins / "tight.conf").write_text("[Service]\nProtectHome=yes\nProtectProc=invisible\n")
    assert warnings() == ["ProtectHome=yes", "ProtectProc=invisible"]


def test_doctor_names_a_folder_on_the_way_that_shuts_the_daemon_out(tmp_path):
    (home := tmp_path / "home").mkdir(mode=0o700)
    (home / "state").mkdir()
    (home / "state").chmod(0o777)
    fixes = [one.fix for one in examine_board(write_site(home), "nobody") if one.subject == "store"]
    assert any("chmod o+x" in fix for fix in fixes)


def test_with_ros_the_unit_waits_for_the_network():
    lines = (ROOT / "systemd/drop-ins/ros2.conf").read_text().partition("[Service]")[0].splitlines()
    assert {"[Unit]", "Wants=network-online.target", "After=network-online.target"} <= set(lines)


def test_doctor_says_when_apprise_does_not_know_a_url_and_does_not_show_it(tmp_path):
    notify = "notify: {good: {apprise: 'json://127.0.0.1:1'}, bad: {apprise: 'pigeon://hunter2'}}"
    found = list(examine_board(write_site(tmp_path, devices="", extra=notify), None))
    assert [one.subject for one in found if one.subject in ("good", "bad")] == ["bad"]
    assert "hunter2" not in str(found)
