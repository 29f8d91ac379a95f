"""Runs inside the guest, as root: each adapter on its real library and the kernel's driver."""

import asyncio
import subprocess
from pathlib import Path

import can
import canopen
import gpiod
import pytest
from canopen.objectdictionary import DOMAIN, UNSIGNED16, ODVariable
from smbus2 import SMBus

from edged.setup.starter import write_starter
from edged.testing import CONTRACT
from tests.support.devices import direct
from tests.support.rigs import CAN_COMMANDS, I2C_COMMANDS, SDO_COMMANDS, Commands

TRACING = Path("/sys/kernel/tracing")


def shell(command):
    subprocess.run(command, shell=True, check=True)


class Traced(Commands):
    """Counts writes by the kernel's own trace."""

    timeout = 5

    def __init__(self):
        (TRACING / "events" / self.event / "enable").write_text("1")
        (TRACING / "trace").write_text("")

    def writes(self):
        return (TRACING / "trace").read_text().count(self.a_write)

    def close(self):
        pass


class GpioRig(Traced):
    entry = "{adapter: gpio, chip: 9030000.pl061, line: 5, direction: output, safe: inactive}"
    read, write = ("read", {}), ("pulse", {"duration": "1ms"})
    event, a_write = "gpio/gpio_value", "set 1"

    async def unplug(self):
        shell("echo 9030000.pl061 >/sys/bus/amba/drivers/pl061_gpio/unbind")

    async def plug(self):
        shell("echo 9030000.pl061 >/sys/bus/amba/drivers/pl061_gpio/bind")


class I2cRig(Traced):
    entry = "adapter: i2c\nbus: 0\naddress: 0x48" + I2C_COMMANDS
    event, a_write = "smbus/smbus_write", "a=048"

    async def unplug(self):
        shell("echo dummy 0x48 >/sys/bus/i2c/devices/i2c-0/new_device")

    async def plug(self):
        shell("echo 0x48 >/sys/bus/i2c/devices/i2c-0/delete_device")


class CanRig(Commands):
    """python-can as the peer, which also runs canopen's own node 5."""

    entry, timeout = "adapter: can\ninterface: vcan0" + CAN_COMMANDS, 3

    def __init__(self):
        self.frames, self.there = [], True
        self.network = canopen.Network()
        self.network.NOTIFIER_CYCLE = 0.05
        self.network.listeners = [self._hear]
        self._listener = canopen.network.MessageListener(self.network)
        self.network.connect(interface="socketcan", channel="vcan0", fd=True)
        objects = canopen.ObjectDictionary()
        for index, kind, value in [
            (0x1017, UNSIGNED16, 0),
            (0x6040, UNSIGNED16, 0),
            (0x6041, UNSIGNED16, 0x218),
            (0x2000, DOMAIN, b""),
        ]:
            variable = ODVariable(f"{index:x}", index)
            variable.data_type, variable.default = kind, value
            objects.add_object(variable)
        self.node = self.network.create_node(5, objects)

    def _hear(self, message):
        if self.there:
            self.frames.append(message)
            self._listener.on_message_received(message)
            if message.arbitration_id in (0x100, 0x200):
                self.network.send_message(message.arbitration_id + 1, b"\x07")

    def writes(self):
        return sum(
            one.arbitration_id == 0x200 or (one.arbitration_id == 0x605 and one.data[0] >> 5 == 1)
            for one in self.frames
        )

    async def unplug(self):
        self.there = False

    async def plug(self):
        self.there = True

    def close(self):
        self.network.disconnect()


class CanopenRig(CanRig):
    entry = "adapter: can\ninterface: vcan0" + SDO_COMMANDS


@pytest.fixture
def peer():
    yield (rig := CanRig())
    rig.close()


@pytest.mark.parametrize("check", CONTRACT)
@pytest.mark.parametrize("kind", [GpioRig, I2cRig, CanRig, CanopenRig])
async def test_contract(kind, check):
    rig = kind()
    try:
        await check(rig)
    finally:
        rig.close()


async def test_a_line_that_another_program_holds_names_it(tmp_path):
    [chip] = map(str, Path("/dev").glob("gpiochip*"))
    with gpiod.request_lines(chip, {6: None}, consumer="door-monitor"):
        async with direct(tmp_path, "{adapter: gpio, chip: 9030000.pl061, line: 6}") as call:
            error = await call.fails("read")
    assert (error.code, "door-monitor" in error.message) == ("owned", True)


async def test_i2c_profiles_read_the_kernels_registers(tmp_path):
    with SMBus(0) as bus:
        bus.write_byte_data(0x76, 0xD0, 0x60)
    entries = ("{adapter: i2c, bus: 0, profile: bme280}", "{adapter: i2c, bus: 0, profile: sht3x}")
    async with direct(tmp_path, *entries) as (bme280, nothing):
        assert await bme280("identify") == {"id": 0x60, "known": True}
        assert (await nothing.fails("reset")).code == "absent"


async def test_frames_have_the_id_and_length_that_they_were_given(peer, tmp_path, monkeypatch):
    monkeypatch.setenv("CAN_CONFIG", '{"local_loopback": false}')  # which edged must not read
    async with direct(
        tmp_path, "{adapter: can, interface: vcan0}", "{adapter: can, interface: vcan0, fd: true}"
    ) as (classic, fd):
        await classic("send", 5, id=0x123, data="01")
        await fd("send", 5, id=0x123, extended=True, data="ab" * 48)
        assert await classic("send", 5, id=0x100, reply=0x101) == {"data": "07"}
    assert [(one.is_extended_id, one.is_fd, len(one.data)) for one in peer.frames[:2]] == [
        (False, False, 1),
        (True, True, 48),
    ]


async def test_dbc_signals_are_decoded_from_the_bus(peer, tmp_path):
    peer.network.bus.send_periodic(
        can.Message(arbitration_id=0x123, is_extended_id=False, data=b"\xc4\x09\x01"), 0.1
    )
    async with direct(
        tmp_path, "{adapter: can, interface: vcan0, dbc: /opt/tests/tests/support/robot.dbc}"
    ) as call:
        assert await call("signals", message="Battery", within="10s") == {
            "Volts": 25,
            "Mode": "charging",
        }


async def test_canopens_own_node_obeys_nmt_and_sdo(peer, tmp_path):
    async with direct(
        tmp_path, "{adapter: can, interface: vcan0, node: 5, profile: cia402}"
    ) as call:
        assert await call("heartbeat", within="300ms") == {"state": "silent"}
        await call("sdo_write", 5, index=0x1017, data="64 00")
        for command, state in (
            ("start", "operational"),
            ("stop", "stopped"),
            ("preoperational", "pre-operational"),
        ):
            await call(command, 5)
            await asyncio.wait_for(heard(call, state), 30)
        await call("sdo_write", 5, index=0x2000, data="ab" * 30)
        assert (await call("sdo_read", 5, index=0x2000))["data"] == bytes([0xAB] * 30).hex(" ")
        assert (await call.fails("sdo_read", 5, index=0x2001)).code == "rejected"
        assert (await call("status", 5))["state"] == "fault"
        await call("reset_fault", 5)
    words = [one.data[4] for one in peer.frames if one.data[1:3] == b"\x40\x60"]
    assert (words, {one.data[1] for one in peer.frames if one.arbitration_id == 0}) == (
        [0, 0x80, 0],
        {5},
    )


async def heard(call, state):
    while await call("heartbeat") != {"state": state}:
        pass


async def test_a_real_controller_reports_its_link_and_refuses_a_needless_restart(tmp_path):
    async with direct(tmp_path, "{adapter: can, interface: can1}") as call:
        shell("ip link set can1 down")
        assert ((await call("link"))["state"], (await call.fails("send", 5, id=1)).sent) == (
            "stopped",
            False,
        )
        shell("ip link set can1 up type can restart-ms 100")
        assert (await call("link"))["restart_ms"] == 100
        assert "restart-ms is set" in (await call.fails("restart")).message


async def test_a_frame_that_finds_no_room_is_unsent(tmp_path):
    shell(
        "ip link add slow0 type vcan && ip link set slow0 up && tc qdisc add dev slow0 root pfifo limit 0"
    )
    async with direct(tmp_path, "{adapter: can, interface: slow0}") as call:
        error = await call.fails("send", 0.5, id=1)
    assert (error.sent, "ENOBUFS" in error.message) == (False, True)


def test_init_finds_the_boards_ports_chips_and_buses(tmp_path):
    found = write_starter(tmp_path / "edged.yaml")[0].read_text()
    for wanted in ('"/dev/ttyS0"', '"9030000.pl061"', "SMBus stub driver", '"can0"'):
        assert wanted in found
