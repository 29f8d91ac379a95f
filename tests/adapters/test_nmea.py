"""The nmea profile: real receivers' sentences, decoded alone and read from a real pty.

The recordings are excerpts of the GPSD project's regression logs (BSD-2-Clause), in `test/daemon`.
"""

import asyncio
import subprocess
import sys
from functools import reduce
from operator import xor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edged.core.errors import Invalid
from edged.devices import Reply, ToolError
from edged_adapters.uart import nmea
from tests.support.devices import direct
from tests.support.serial_line import on_line
from tests.support.wire import Wire

# ublox-zed-f9p-nmea.log, from Luke Reid. Four constellations in use, and GPS listed on two bands.
F9P = """
$GNRMC,003956.00,A,4552.65403,S,17030.00668,E,0.025,,120419,,,A,V*07
$GNGGA,003956.00,4552.65403,S,17030.00668,E,1,12,0.64,14.2,M,1.8,M,,*56
$GNGSA,A,3,13,16,21,15,10,29,27,20,,,,,1.05,0.64,0.83,1*03
$GNGSA,A,3,82,66,81,,,,,,,,,,1.05,0.64,0.83,2*0C
$GNGSA,A,3,07,12,33,,,,,,,,,,1.05,0.64,0.83,3*0A
$GNGSA,A,3,13,12,22,19,08,21,,,,,,,1.05,0.64,0.83,4*0B
$GPGSV,3,3,12,26,04,276,,27,15,218,31,29,24,004,13,30,00,159,,1*69
$GPGSV,3,3,12,26,04,276,,27,15,218,29,29,24,004,,30,00,159,,6*65
$GLGSV,3,3,10,87,14,030,17,88,62,024,,1*74
$GAGSV,3,3,09,33,62,034,08,7*41
$GBGSV,3,3,10,21,41,301,35,22,82,135,17,1*7E
"""
# mt3339.log, from Gary E. Miller.
MT3339 = """
$GPGGA,202643.000,4404.1305,N,12118.8515,W,2,11,0.84,1127.7,M,-19.6,M,0000,0000*60
$GPGSV,3,1,12,09,88,089,31,07,60,281,44,23,55,123,33,10,44,274,32*78
$GPGSV,3,2,12,16,39,051,29,30,30,262,20,20,23,308,30,27,23,093,34*7F
$GPGSV,3,3,12,19,13,123,27,03,07,176,19,05,05,328,13,47,,,*41
$GPRMC,202643.000,A,4404.1305,N,12118.8515,W,0.02,171.47,130415,,,D*7D
"""
# beidou-bd.log, from Eli Huang. A SiRF receiver in a cold start.
COLD = """
$PSRFEPE,074150.799,V,,,,,*23
$GNGGA,074150.799,,,,,0,00,,,M,0.0,M,,0000,*64
$GNGNS,074150.799,,,,,NNNN,00,,,0.0,,0000*63
$BDGSA,A,1,,,,,,,,,,,,,,,,*23
$BDGSV,2,1,07,01,00,000,45,02,01,090,35,03,00,000,38,04,00,000,42*6A
$BDGSV,2,2,07,05,27,090,,13,19,016,,11,07,147,*5E
$GNRMC,074150.799,V,,,,,,,250215,,,N*52
"""
UBX = b"\xb5\x62\x01\x07\x0c\x00$G\r\n\xff\x00$GPG,*\x13\x88"
KEYS = ("fix", "state", "quality", "used", "tracked", "in_view", "signal", "hdop", "antenna")
READINGS = {
    F9P: (True, "fixed", "gnss", 20, 6, 9, 35, 0.64, "unknown"),
    MT3339: (True, "fixed", "differential", 11, 11, 12, 44, 0.84, "unknown"),
    COLD: (False, "acquiring", "none", 0, 4, 7, 45, None, "unknown"),
}


def sentences(*bodies):
    return "".join(f"${one}*{reduce(xor, one.encode(), 0):02X}\r\n" for one in bodies)


def gga(quality, time="120000", talker="GP"):
    return f"{talker}GGA,{time},4807.038,N,01131.324,E,{quality},08,0.9,545.4,M,46.9,M,,"


def decoded(text):
    return nmea.status(Reply(text=text), {})


@pytest.fixture
def receiver(tmp_path):
    yield (wire := Wire(tmp_path / "gnss.tty", lambda _request: None))
    wire.unplug()


async def read_while(call, action):
    """Do `action` once the call is listening, whatever the load on this machine."""
    reading = asyncio.ensure_future(call("status", 0.05))
    while not (reading.done() or call.device.adapter._inbox._recording is not None):
        await asyncio.sleep(0)
    action()
    return await reading


async def test_real_receivers_on_a_pty(tmp_path, receiver):
    async with direct(tmp_path, f"{{adapter: uart, port: {receiver.link}, profile: nmea}}") as call:
        for text, reading in READINGS.items():
            noisy = b"7,A*6C\r\n" + text.encode().replace(b"\n", b"\r\n" + UBX) + b"$GNGGA,0039"
            found = await read_while(call, lambda noisy=noisy: receiver.say(noisy))
            assert found == dict(zip(KEYS, reading, strict=True))

        receiver.say(F9P)
        stale = await call.fails("status", 0.05)
        assert (stale.code, stale.at_fault) == ("timeout", True)

        with pytest.raises(ToolError, match="check 'baud'") as garbage:
            await read_while(call, lambda: receiver.say(UBX * 20))
        assert (garbage.value.code, garbage.value.at_fault) == ("bad_reply", False)

        with pytest.raises(ToolError, match="has gone") as gone:
            await read_while(call, receiver.unplug)
        assert (gone.value.code, receiver.received) == ("absent", [])


def test_what_a_usb_receiver_kept_while_its_port_was_closed_is_no_reading():
    async def script(call, line):
        line.say(F9P, after=0.2)
        return await call("status")

    assert on_line("profile: nmea", None, script) == "timeout"


def test_an_antenna_that_is_reported_once_is_remembered():
    async def script(call, line):
        line.say(UBX + b"$GNTXT,01,01,02,ANTSTATUS=OPEN*35\r\n")
        await asyncio.sleep(3600)
        line.say(COLD, after=1)
        return (await call("status"))["antenna"], line.written

    assert on_line("profile: nmea", None, script) == ("open", [])


def test_a_flood_of_binary_does_not_hide_the_latest_sentences():
    async def script(call, line):
        line.say(UBX * 30_000, after=2)
        line.say(MT3339)
        return (await call("status"))["fix"]

    assert on_line("profile: nmea", None, script) is True


@pytest.mark.parametrize(
    ("bodies", "state", "quality"),
    [
        ([gga(4, talker="GN")], "fixed", "rtk"),
        ([gga(1, talker="QZ")], "fixed", "gnss"),
        ([gga(6)], "no_fix", "estimated"),
        ([gga(8)], "no_fix", "simulated"),
        ([gga(7), "GPGSV,1,1,00"], "no_signal", "manual"),
        ([gga(7), "GPGSV,1,1,01,05,40,083,38"], "fixed", "manual"),
        (["GPGGA,,,,,,0,,,,,,,,"] * 5, "no_fix", "none"),
        ([gga(1), gga(0, "120001")], "no_fix", "none"),
        ([gga(1), gga(0, talker="GL")] * 2, "fixed", "gnss"),
        ([gga(1, talker="GN"), gga(0, "120001"), gga(0, "120002")], "no_fix", "none"),
        ([gga(1), "GPRMC,120000,V,,,,,,,250215,,,N"], "no_fix", "none"),
        (["GPRMC,120000,A,4807.038,N,01131.324,E,0.0,0.0,230394,,"], "fixed", "gnss"),
        (["GPRMC,120000,V,4807.038,N,01131.324,E,0.0,0.0,230394,,,A"], "no_fix", "none"),
        (["GNGNS,120000,4807.038,N,01131.324,E,NAF,09,1.5,8,32,,"], "fixed", "rtk_float"),
        (["GPGLL,4807.038,N,01131.324,E,120000,A"], "fixed", "gnss"),
        ([gga(1)] * 3, "frozen", "gnss"),
        ([gga(1)] * 5 + [gga(1, "120001")] * 5, "fixed", "gnss"),
    ],
)
def test_what_counts_as_a_fix(bodies, state, quality):
    found = decoded(sentences(*bodies))
    assert (found["fix"], found["state"], found["quality"]) == (state == "fixed", state, quality)


def test_a_satellite_that_two_talkers_report_in_use_counts_once():
    active = [f"{talker}GSA,A,3,14,17,19,,,,,,,,,,3.2,1.5,2.8,1" for talker in ("GP", "GN")]
    assert decoded(sentences("GPGLL,4807.038,N,01131.324,E,120000,A", *active))["used"] == 3


@pytest.mark.parametrize(
    ("text", "antenna"),
    [
        ("$GPTXT,01,01,02,ANTSTATUS=OK*3B", "ok"),
        ("$GPTXT,01,01,02,ANTSTATUS=OK*3B$GNTXT,01,01,02,ANTSTATUS=INIT*3B", "unknown"),
        ("$GPTXT,01,01,01,ANTENNA OK*35$GPTXT,01,01,01,ANTENNA SHORT*00", "ok"),
        ("$GPTXT,01,01,02,ANTSUPERV=AC SD PDoS SR*20", "unknown"),
        ("$PGTOP,11,1*6D", "short"),
        ("$PGTOP,11,2*6E", "internal"),
        ("$PSTMANTENNASTATUS,1,1,1,1*51", "open"),
    ],
)
def test_the_antenna(text, antenna):
    assert decoded(COLD + text)["antenna"] == antenna


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (sentences(gga(0)).replace(",0,", ",1,"), "no valid NMEA"),
        (f"${gga(1)}\r\n", "no valid NMEA"),
        (sentences(gga("x")), "no valid NMEA"),
        (sentences("PUBX,00,120000,4807.038,N"), "none of GGA"),
    ],
)
def test_what_is_not_understood_is_no_fault_and_is_not_quoted(text, message):
    with pytest.raises(ToolError, match=message) as caught:
        decoded(text)
    assert (caught.value.at_fault, "4807" in caught.value.message) == (False, False)


FIELDS = st.lists(
    st.sampled_from(["", "0", "1", "A", "-3", "1.5", "nan", "1e999", "120000"]), max_size=22
)
ADDRESSES = [
    "GPGGA",
    "GNGNS",
    "GPRMC",
    "GPGLL",
    "GPGSV",
    "GNGSA",
    "GPTXT",
    "PASHR",
    "PUBX",
    "PQTMCFGPPS",
]


@given(st.lists(st.tuples(st.sampled_from(ADDRESSES), FIELDS), max_size=4))
def test_odd_fields_give_a_reading_or_a_bad_reply(parts):
    try:
        found = tuple(decoded(sentences(*(",".join([name, *rest]) for name, rest in parts))))
    except ToolError as error:
        found = error.code
    assert found in (KEYS, "bad_reply")


async def test_a_missing_extra_is_named_when_the_site_is_loaded(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pynmeagps", None)
    monkeypatch.delitem(sys.modules, nmea.__name__)
    with pytest.raises(Invalid, match=r"edged\[gnss\]"):
        async with direct(tmp_path, "{adapter: uart, port: a, profile: nmea}"):
            pass


def test_another_serial_device_does_not_load_the_library():
    script = "import sys, edged_adapters.uart; sys.exit('pynmeagps' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


async def test_listening_needs_a_step_of_its_own(tmp_path):
    entry = "{adapter: uart, port: a, commands: {a: {effect: read, listen: true, send: A}}}"
    with pytest.raises(Invalid, match="a step of its own"):
        async with direct(tmp_path, entry):
            pass
