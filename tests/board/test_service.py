"""The shipped unit, as its own user and inside its sandbox, on an ARM64 kernel's own drivers."""

import re

import pytest

from tests.support.daemon import wait_for

pytestmark = pytest.mark.timeout(3600)

RELAY, LAMP = 0, 1


def property_of(board, name, unit="edged"):
    return board.shell(f"systemctl show --value -p {name} {unit}")


def with_drop_ins(board, *names):
    shipped = "/usr/share/edged/systemd/drop-ins"
    copies = "".join(f"cp {shipped}/{name}.conf . && " for name in names)
    board.shell(
        f"mkdir -p /run/systemd/system/edged.service.d && cd $_ && rm -f * && {copies} systemctl daemon-reload && systemctl restart edged"
    )


def test_it_runs_unprivileged_in_a_tight_sandbox(board):
    status = board.shell(f"uname -m; cat /proc/{property_of(board, 'MainPID')}/status")
    assert re.findall(r"aarch64|Uid:\s*0\b|CapEff:\s*0+\n|Seccomp:\s*2", status) == [
        "aarch64",
        "CapEff:\t0000000000000000\n",
        "Seccomp:\t2",
    ]
    print(
        board.shell("systemd-analyze security --threshold=25 edged | grep -v ✓; exit $PIPESTATUS")
    )


def test_a_workflow_drives_gpio_i2c_can_and_uart(board):
    before = board.edges(RELAY)
    run = board.finish(board.ask("run", workflow="tour"))
    assert (run["outcome"], run["output"]) == ("done", [0x5A, "ca fe", 80]), run["reason"]
    assert (board.edges(RELAY), board.controller.received[-1]) == (before + "01", "TEMP?")


def test_an_inputs_edges_are_counted(board):
    board.monitor("system_powerdown")  # which presses the button for a moment
    assert wait_for(
        lambda: board.call("button.edges", since="10m")["output"] == {"rising": 1, "falling": 1}
    )


def test_an_address_that_the_kernel_owns_names_its_driver(board):
    run = board.call("eeprom.write", data="00 01")
    assert (run["error"]["code"], "at24" in run["reason"]) == ("owned", True)


def test_a_can_links_state_comes_from_netlink(board):
    link = board.call("bus.link")["output"]
    assert (link["up"], link["state"], link["bitrate"]) == (True, "error-active", 250000)
    assert "CAP_NET_ADMIN" in board.call("bus.restart")["reason"]


def test_only_a_listed_unit_is_restarted_and_the_journal_is_read(board):
    run = board.call("host.restart_unit", unit="example.service")
    assert run["outcome"] == "done", run["reason"]
    assert board.call("host.unit", unit="example.service")["output"]["state"] == "active"
    assert board.call("host.log", match="Started example")["output"]["count"] == 1
    denied = "setpriv --reuid edged --regid edged --clear-groups systemctl --no-ask-password restart agent"
    assert "authentication required" in board.shell(denied, check=False).lower()


def test_a_units_log_is_found_though_its_program_has_another_name(board):
    board.shell(
        "! systemd-run --quiet --wait --unit=uplink /bin/sh -c 'echo no endpoint; sleep 3; exit 1'"
    )
    wait_for(lambda: "Failed with result" in board.shell("journalctl -u uplink"))
    run = board.call("host.unit_log", unit="uplink.service")
    assert run["outcome"] == "done", run["reason"]
    assert re.search(r"(?m)^sh\[\d+\]: no endpoint$", run["output"]["text"])
    assert "systemd[1]: uplink.service: Failed with result" in run["output"]["text"]
    assert board.call("host.unit", unit="nosuch.service")["output"]["load"] == "not-found"
    board.shell("systemctl reset-failed uplink")


def test_the_sandbox_shows_other_users_processes_and_the_disk_of_home(board):
    board.shell("mkdir -p -m 755 /home/pi && echo seen > /home/pi/note && chmod 644 /home/pi/note")
    inside = f"nsenter -m -t {property_of(board, 'MainPID')} setpriv --reuid edged --regid edged --clear-groups"
    assert board.shell(f"{inside} cat /proc/1/comm /home/pi/note").split()[1:] == ["seen"]
    home, root = (board.call("host.disk", path=path)["output"] for path in ("/home/pi", "/"))
    assert home["percent"] == pytest.approx(root["percent"], abs=2)


def test_restarting_and_reloading_glitch_no_output(board):
    board.call("lamp.write", active=True)
    before = board.edges(RELAY), board.edges(LAMP)
    with_drop_ins(board, "can-restart", "usb-rebind")
    board.shell(
        "sed -i 's/line: 1,/line: 1, active_low: false,/' /etc/edged/edged.yaml && systemctl reload edged"
    )
    assert (board.edges(RELAY), board.edges(LAMP)) == before
    assert board.call("lamp.read")["output"] == {"active": True}
    assert "devices=['lamp']" in board.shell("journalctl -u edged -g reloaded")


def test_with_its_drop_in_a_can_restart_reaches_the_driver(board):
    assert "not bus-off" in board.call("bus.restart")["reason"]


def test_a_usb_serial_port_is_found_again_after_a_replug_and_a_rebind(board):
    def answers():
        return board.call("dongle.temperature")["output"] == {"celsius": 80}

    assert board.call("dongle.temperature")["error"]["code"] == "absent"
    for _ in range(2):
        peer = board.plug_in_dongle()
        wait_for(answers)
        assert board.call("host.rebind_usb", port="1-1")["outcome"] == "done"
        wait_for(answers)
        assert (board.shell("ls /dev/ttyUSB*"), "cts" in board.call("dongle.lines")["output"]) == (
            "/dev/ttyUSB0",
            True,
        )
        board.monitor("device_del", id="dongle")
        wait_for(lambda: not board.shell("ls /dev/ttyUSB* 2>/dev/null", check=False))
        assert set(peer.received) == {"TEMP?"}


def test_the_watchdog_restarts_a_frozen_daemon(board):
    frozen = property_of(board, "MainPID")
    board.shell(f"kill -STOP {frozen}")
    board.shell(
        f"while [ -d /proc/{frozen} ]; do sleep 1; done; until systemctl -q is-active edged; do sleep 1; done"
    )
    assert "Watchdog timeout" in board.shell("journalctl -u edged")
    assert board.ask("status")["pid"] not in (0, int(frozen))


def test_cutting_the_power_mid_repair_repeats_nothing(board):
    controller = board.controller
    controller.on_dose = board.cut_power
    run = board.ask("run", workflow="dosing")
    wait_for(lambda: "DOSE" in controller.received)
    board.cut_power()
    board.boot(celsius=40)
    run = board.finish(run)
    assert [(one["tool"], one["status"]) for one in run["calls"][:2]] == [
        ("relay.pulse", "ok"),
        ("controller.dose", "doubt"),
    ]
    assert (
        run["outcome"],
        "DOSE" in board.controller.received,
        "10" in board.edges(RELAY)[-3:],
    ) == ("repaired", False, False)


def test_watching_real_drivers_writes_nothing(board):
    twelve_volts = "import smbus2; smbus2.SMBus(0).write_i2c_block_data(0x40, 2, [0x5D, 0xC2])"
    board.shell(f"/usr/lib/edged/bin/python3 -c '{twelve_volts}'")
    board.shell(
        "systemctl stop edged && cp /etc/edged/idle.yaml /etc/edged/edged.yaml && systemctl start edged"
    )
    wait_for(lambda: [one["state"] for one in board.ask("status")["watches"]] == ["healthy"])
    written = "ls -lR --time-style=full-iso /var/lib/edged"
    before, samples = board.shell(written), len(board.controller.received)
    wait_for(lambda: len(board.controller.received) > samples + 10)
    assert board.shell(written) == before
    print(board.shell(f"grep VmRSS /proc/{board.ask('status')['pid']}/status"))


def test_a_systemd_credential_encrypts_the_store_and_it_converts_back(board):
    def restart(settings):
        board.shell(
            f"mkdir -p /run/systemd/system/edged.service.d && printf '[Service]\\n{settings}\\n' >$_/key.conf && systemctl daemon-reload && systemctl restart edged"
        )
        return board.shell(
            "head -c 6 /var/lib/edged/edged.db | grep -c SQLite", check=False
        ), board.ask("runs")

    runs = board.ask("runs")
    board.shell(
        "echo a-long-key >/root/key && systemd-creds encrypt --name=edged.store-key /root/key /etc/edged/store-key.cred"
    )
    assert restart("LoadCredentialEncrypted=edged.store-key:/etc/edged/store-key.cred") == (
        "0",
        runs,
    )
    board.shell("systemctl stop edged && edged decrypt --key-file /root/key")
    assert (restart(""), board.ask("status")["store"]["lost"]) == (("1", runs), None)


def test_sqlite_vec_searches_on_this_processor(board):
    program = "import edged; m = edged.InMemoryStore(index=dict(embed=lambda t: [[len(x), 1] for x in t])); m.put([chr(97)], chr(98), 1); print(m.search([], query=chr(99))[0].score)"
    assert float(board.shell(f"/usr/lib/edged/bin/python3 -c '{program}'")) == pytest.approx(1)


def test_the_adapters_on_the_kernels_drivers(board):
    board.shell("systemctl stop edged")
    print(
        board.shell(
            "cd /opt/tests && /usr/lib/edged/bin/python3 -m pytest -q -p no:cacheprovider --tb=short"
        )
    )
