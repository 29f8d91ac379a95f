"""Against pymodbus's own servers."""

import asyncio

import pytest

from edged.devices import Invalid
from tests.support.devices import direct
from tests.support.rigs import ModbusRig

COMMANDS = """{
  meter: {effect: read, input: 0, read: {unit: u16, amps: {type: i16, scale: 0.1}, volts: {type: f32, order: low-word-first}}},
  limit: {effect: idempotent, args: {watts: {type: integer}}, holding: 4, write: {type: u32, value: "{{ watts }}"}},
  relay: {effect: idempotent, coil: 1, write: 1},
  alarms: {effect: read, discrete: 0, read: {door: {bits: 0}, smoke: {bits: 0}}},
  kick: {effect: unrepeatable, holding: 5, write: 00 01}}"""


@pytest.fixture(params=["tcp", "rtu", "rtu with echo"])
async def rig(request, tmp_path):
    made = ModbusRig(
        None if request.param == "tcp" else tmp_path / "line", echo="echo" in request.param
    )
    await made.plug()
    yield made
    await made.unplug()


def unit(rig, number=1):
    return f"{{adapter: modbus, {rig.where}, unit: {number}, commands: {COMMANDS}}}"


async def test_named_registers_and_bits_are_read_and_written(rig, tmp_path):
    async with direct(tmp_path, unit(rig)) as call:
        await call("relay")
        await call("limit", watts=70000)
        assert await call("meter") == {"unit": 1, "amps": -0.2, "volts": 25}
        assert await call("alarms") == {"door": True, "smoke": False}
        assert await call("read", address=4, count=2) == {"values": [1, 4464]}
        assert await call("read", table="coil", address=0, count=4) == {"values": [1, 1, 1, 0]}


async def test_units_share_a_line(rig, tmp_path):
    async with direct(tmp_path, unit(rig), unit(rig, 2)) as calls:
        readings = await asyncio.gather(*(call("meter") for call in calls * 3))
    assert [one["unit"] for one in readings] == [1, 2] * 3


async def test_an_exception_is_a_refusal_by_a_living_device(rig, tmp_path):
    async with direct(tmp_path, unit(rig)) as call:
        error = await call.fails("write", address=900, data="00 01")
    assert (error.code, "exception 02" in error.message, "alive" in error.message) == (
        "rejected",
        True,
        True,
    )


async def test_an_unanswered_write_goes_once_and_its_echo_confirms_nothing(rig, tmp_path):
    async with direct(tmp_path, unit(rig)) as call:
        await call("meter")
        rig.silent = True
        error = await call.fails("kick", 0.3)
    assert (error.code, error.sent, rig.writes()) == ("timeout", True, 1)


async def test_a_bad_crc_is_not_a_timeout(tmp_path):
    await (rig := ModbusRig(tmp_path / "line")).plug()
    rig.cable.garble = True
    async with direct(tmp_path, unit(rig)) as call:
        error = await call.fails("meter", 0.5)
    await rig.unplug()
    assert (error.code, "CRC" in error.message) == ("bad_reply", True)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("port: a, unit: 0", "every device"),
        ("port: a, host: b", "either 'port'"),
        (
            "host: b, commands: {a: {effect: idempotent, input: 1, write: 00 01}}",
            "cannot be written",
        ),
    ],
)
async def test_a_slip_is_named(tmp_path, keys, message):
    with pytest.raises(Invalid, match=message):
        async with direct(tmp_path, f"{{adapter: modbus, {keys}}}"):
            pass
