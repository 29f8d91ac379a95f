"""Against the simulator. tests/board has SocketCAN, netlink and canopen's own node."""

from pathlib import Path

import pytest

from edged.devices import Invalid
from tests.support.devices import direct

DBC = Path(__file__).parents[1] / "support" / "robot.dbc"


def bus(simulated="true", keys=""):
    return f"{{adapter: can, interface: can0, simulated: {simulated}, {keys}}}"


async def test_ids_are_standard_unless_they_cannot_be_or_are_said_not_to_be(tmp_path):
    async with direct(tmp_path, bus()) as call:
        for args in ({"id": 0x123}, {"id": 0x800}, {"id": 0x123, "extended": True}):
            await call("send", data="01", **args)
        assert (await call.fails("send", id=1, data="00" * 9)).code == "invalid"
        assert call.heard() == ["send 123#01", "send 00000800#01", "send 00000123#01"]


async def test_filters_say_what_counts_as_traffic(tmp_path):
    async with direct(
        tmp_path, bus("{frames: ['123#00', '205#07']}", "filters: {id: 0x200, mask: 0x700}")
    ) as call:
        assert await call("listen") == {"heard": True, "id": 0x205, "data": "07"}
        assert await call("listen", id=0x300, within="150ms") == {
            "heard": False,
            "id": None,
            "data": "",
        }


async def test_dbc_signals_go_both_ways(tmp_path):
    command = "{effect: idempotent, message: Battery, signals: {Volts: 12.5, Mode: idle}}"
    async with direct(
        tmp_path, bus("{frames: ['123#c40901']}", f"dbc: {DBC}, commands: {{set: {command}}}")
    ) as call:
        await call("set")
        assert await call("signals", message="Battery") == {"Volts": 25, "Mode": "charging"}
        assert call.heard() == ["send 123#e20400"]


@pytest.mark.parametrize(
    ("link", "refusal"),
    [
        ("{state: error-passive}", "not bus-off"),
        ("{state: bus-off, restart_ms: 100}", "restart-ms is set"),
    ],
)
async def test_a_refused_restart_says_why(tmp_path, link, refusal):
    async with direct(tmp_path, bus(f"{{link: {link}}}")) as call:
        assert refusal in (await call.fails("restart")).message


@pytest.mark.parametrize(("failure", "sent"), [("ENOBUFS", False), ("unacknowledged", True)])
async def test_a_frame_that_was_only_queued_is_no_success(tmp_path, failure, sent):
    async with direct(tmp_path, bus(f"{{rules: [{{on: send, fail: {failure}}}]}}")) as call:
        error = await call.fails("send", 0.01, id=1)
    assert (error.code, error.sent) == ("timeout", sent)


@pytest.mark.parametrize(
    ("word", "state"),
    [
        ("50 02", "switch on disabled"),
        ("37 02", "operation enabled"),
        ("17 02", "quick stop"),
        ("18 02", "fault"),
    ],
)
async def test_a_drives_status_word_is_decoded(tmp_path, word, state):
    async with direct(
        tmp_path, bus(f"{{objects: {{0x6041: {word}}}}}", "node: 3, profile: cia402")
    ) as call:
        assert (await call("status"))["state"] == state


async def test_a_fault_reset_is_one_rising_edge_and_enables_nothing(tmp_path):
    async with direct(
        tmp_path, bus("{objects: {0x6040: 00 00}}", "node: 3, profile: cia402")
    ) as call:
        await call("reset_fault")
        assert call.heard() == [f"sdo write 6040:0 {word}" for word in ("00 00", "80 00", "00 00")]


@pytest.mark.parametrize(
    ("keys", "message"),
    [("profile: cia402", "needs a 'node'"), ("dbc: nowhere.dbc", "cannot read .*nowhere.dbc")],
)
async def test_a_slip_is_named(tmp_path, keys, message):
    with pytest.raises(Invalid, match=f"site.yaml:1: .*{message}"):
        async with direct(tmp_path, bus(keys=keys)):
            pass
