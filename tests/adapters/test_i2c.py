"""Against the simulator, with the datasheets' worked examples. tests/board has the kernel's side."""

import struct

import pytest

from edged_adapters.i2c import checksums
from tests.support.devices import direct

# The worked example of Bosch's BMP280 datasheet, whose temperature and pressure the BME280 shares.
TRIM = struct.pack(
    "<HhhHhhhhhhhhxB",
    27504,
    26435,
    -1000,
    36477,
    -10685,
    3024,
    2855,
    140,
    -7,
    15500,
    -14600,
    6000,
    75,
)


def device(profile, simulated):
    return f"{{adapter: i2c, bus: 1, profile: {profile}, simulated: {simulated}}}"


def bme280(pressure="65 5a c0", temperature="7e ed 00"):
    registers = (
        f"0x88: '{TRIM.hex()}', 0xE1: 6a 01 00 13 29 03 1e, 0xF7: {pressure} {temperature} 75 30"
    )
    return device("bme280", f"{{registers: {{{registers}}}}}")


async def test_a_bme280_gives_the_datasheets_figures(tmp_path):
    async with direct(tmp_path, bme280()) as call:
        assert await call("measure") == {
            "celsius": 25.08,
            "hpa": 1006.53,
            "humidity": 55.0,
            "plausible": True,
        }


async def test_a_bme280_that_answers_is_not_thereby_healthy(tmp_path):
    async with direct(tmp_path, bme280("90 00 00"), bme280(temperature="80 00 00")) as (low, blank):
        assert (await low("measure"))["plausible"] is False
        assert "no measurement" in (await blank.fails("measure")).message


@pytest.mark.parametrize(
    ("reply", "sound"), [("66 66 93 be ef 92", True), ("66 66 93 be ef 93", False)]
)
async def test_an_sht3x_is_written_to_waited_for_read_and_checked(tmp_path, reply, sound):
    async with direct(
        tmp_path, device("sht3x", f"{{rules: [{{on: ^read, reply: {reply}}}]}}")
    ) as call:
        if sound:
            assert await call("measure") == {"celsius": 25, "humidity": 74.6, "plausible": True}
        else:
            assert "CRC is wrong" in (await call.fails("measure")).message
        assert call.heard() == ["write 24 00", "read 6"]


async def test_an_ina219_gives_volts_and_signed_amps(tmp_path):
    async with direct(tmp_path, device("ina219", "{registers: {1: f0 60, 2: 5d 9a}}")) as call:
        assert await call("measure") == {"volts": 11.98, "amps": -0.4, "plausible": True}


async def test_checksums_are_added_to_what_is_written(tmp_path):
    commands = "{a: {effect: idempotent, write: 61 1d be ef, crc: sensirion}, b: {effect: read, register: 7, read: {t: u16}, crc: pec}}"
    entry = f"{{adapter: i2c, bus: 1, address: 0x5A, order: little, commands: {commands}, simulated: {{registers: {{7: d2 3a 30}}}}}}"
    async with direct(tmp_path, entry) as call:  # the second is the MLX90614 datasheet's example
        await call("a")
        assert (await call("b"), call.heard()[0]) == ({"t": 0x3AD2}, "write 61 1d be ef 92")
    assert checksums.crc8(b"123456789", 0x07, 0) == 0xF4


@pytest.mark.parametrize(
    ("failure", "code", "sent"),
    [
        ("ENXIO", "absent", True),
        ("EREMOTEIO", "absent", True),
        ("ENODEV", "absent", True),
        ("EBUSY", "timeout", True),
        ("ETIMEDOUT", "timeout", True),
        ("owned", "owned", False),
    ],
)
async def test_each_drivers_errno_gets_its_code(tmp_path, failure, code, sent):
    async with direct(
        tmp_path, device("ina219", f"{{rules: [{{on: ., fail: {failure}}}]}}")
    ) as call:
        error = await call.fails("reset")
    assert (error.code, error.sent) == (code, sent)
