"""sysfs, procfs and the files that commands name, in the odd ways that drivers serve them."""

import asyncio
import errno
import io
import os
import resource
from pathlib import Path

import pytest

from edged.core.clock import Clock
from edged.core.errors import ModelError
from edged.core.model import Question
from edged.devices import Invalid, hottest, read_memory, read_power
from edged.diagnosis import readings
from edged.model.local.client import LocalModel
from edged.model.settings import ModelSettings
from tests.model.local.test_worker import CHOICES
from tests.support.devices import direct

ZONE, CHIP = "class/thermal/thermal_zone", "class/hwmon/hwmon"
FIRMWARE = "devices/platform/soc/soc:firmware/get_throttled"


def lay(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else f"{text}\n".encode())


def reading(file, more=""):
    command = f"{{effect: read, file: '{file}', expect: '(?P<text>.+)', {more}}}"
    return f"{{adapter: host, commands: {{get: {command}}}}}"


@pytest.fixture
def not_ready(monkeypatch):
    """Makes a file whose read gives the kernel's own EAGAIN: an empty pipe that does not block."""
    held, plain_open, plain_io_open = {}, os.open, io.open

    def opener(path, flags, *rest, **options):
        return plain_open(path, flags | os.O_NONBLOCK * (str(path) in held), *rest, **options)

    def make(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        os.mkfifo(path)
        held[str(path)] = plain_open(path, os.O_RDWR)

    def io_open(path, *rest, **options):
        return plain_io_open(
            path, *rest, **options | {"opener": opener} if str(path) in held else options
        )

    monkeypatch.setattr(os, "open", opener)
    monkeypatch.setattr(io, "open", io_open)
    yield make
    for descriptor in held.values():
        os.close(descriptor)


async def test_a_zone_that_gives_eagain_is_skipped_by_all_who_read_it(tmp_path, not_ready):
    sysfs = tmp_path / "sys"
    lay(sysfs, {f"{ZONE}0/temp": 91500})
    not_ready(sysfs / f"{ZONE}1/temp")
    async with direct(tmp_path, f"{{adapter: host, sysfs: {sysfs}}}") as call:
        assert await call("temperature") == {"celsius": 91.5}
    assert readings.take(sysfs).celsius == 91.5
    model = LocalModel(ModelSettings(name="default"), Clock(), root=tmp_path)
    with pytest.raises(ModelError, match="the board is at 92 C"):
        await model.score(Question("disk full", CHOICES))


@pytest.mark.parametrize(
    "odd",
    [
        {"temp": ""},
        {"temp": b"\xff\x00"},
        {"temp": 2147483647},
        {"temp": -256000},
        {"temp": 100000, "type": "PMIC-Die"},
        {"temp/is_a_folder": ""},
    ],
)
def test_a_zone_with_no_true_reading_is_skipped(tmp_path, odd):
    lay(tmp_path / f"{ZONE}1", odd)
    assert hottest(tmp_path) is None
    lay(tmp_path, {f"{ZONE}0/temp": -12500})
    assert hottest(tmp_path) == -12.5


async def test_a_silent_alarm_is_neither_an_undervoltage_nor_a_good_supply(tmp_path, not_ready):
    not_ready(tmp_path / f"{CHIP}0/in1_min_alarm")
    lay(tmp_path, {f"{CHIP}1/in1_min_alarm": ""})
    async with direct(tmp_path, f"{{adapter: host, sysfs: {tmp_path}}}") as call:
        assert not (await call.fails("power")).at_fault
        lay(tmp_path, {f"{CHIP}2/in0_lcrit_alarm": 0})
        assert {flag for flag, on in (await call("power")).items() if on} == {"known"}


async def test_a_pi_is_read_through_hwmon_and_its_deprecated_file_is_left_alone(tmp_path):
    """What that file says here would show, had it been read."""
    alarm = f"{CHIP}1/in0_lcrit_alarm"
    lay(tmp_path, {FIRMWARE: "50005", f"{CHIP}1/name": "rpi_volt"})
    seen = []
    async with direct(tmp_path, f"{{adapter: host, sysfs: {tmp_path}}}") as call:
        for level in (0, 1, 0):
            lay(tmp_path, {alarm: level})
            seen.append({flag for flag, on in (await call("power")).items() if on} - {"known"})
    assert seen == [set(), {"undervoltage"}, {"undervoltage_earlier"}]


def test_memory_is_estimated_where_the_kernel_does_not_do_it(tmp_path):
    lay(tmp_path, {"meminfo": "MemTotal: 100 kB\nMemFree: 10 kB\nCached: 20 kB\nSwapCached: 5 kB"})
    assert read_memory(tmp_path) == (100 * 1024, 30 * 1024)


@pytest.mark.parametrize("read", [hottest, read_power, read_memory])
def test_a_shortage_of_descriptors_is_not_a_board_without_sensors(tmp_path, read):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        with pytest.raises(OSError, match="Too many open files"):
            read(tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


async def test_a_commands_file_that_gives_eagain_shows_no_fault(tmp_path, not_ready):
    not_ready(tmp_path / "value")
    async with direct(tmp_path, reading("value")) as call:
        error = await call.fails("get")
    assert (error.message, error.at_fault) == (
        f"{tmp_path}/value: {os.strerror(errno.EAGAIN)}",
        False,
    )


@pytest.mark.parametrize(
    ("number", "code", "at_fault"),
    [
        (errno.ENOENT, "absent", True),
        (errno.ENODEV, "absent", True),
        (errno.EREMOTEIO, "absent", True),
        (errno.EBUSY, "owned", False),
        (errno.EINVAL, "bad_reply", False),
        (errno.ENODATA, "bad_reply", False),
        (errno.EACCES, "internal", False),
        (errno.EMFILE, "internal", False),
    ],
)
async def test_only_a_file_that_is_gone_shows_a_fault(
    tmp_path, monkeypatch, number, code, at_fault
):
    def refuse(*_args, **_options):
        raise OSError(number, os.strerror(number))

    async with direct(tmp_path, reading("value")) as call:
        with monkeypatch.context() as patch:
            patch.setattr(os, "open", refuse)
            error = await call.fails("get")
    assert (error.code, error.at_fault, error.sent) == (code, at_fault, False)


async def test_what_the_sandbox_hides_is_not_taken_to_be_gone(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir(mode=0)
    lay(tmp_path, {"pgrep": "#!/bin/sh\nexit 1"})
    (tmp_path / "pgrep").chmod(0o755)
    finding = "{adapter: host, commands: {get: {effect: read, run: [./pgrep, uplink]}}}"
    async with direct(tmp_path, reading("/proc/99999999/status"), finding) as calls:
        assert [(await call.fails("get")).at_fault for call in calls] == [True, True]
        # What a process of another user looks like under ProtectProc=invisible.
        read, gone = Path.read_bytes, tmp_path / "gone"
        monkeypatch.setattr(
            Path, "read_bytes", lambda path: read(gone if path.is_relative_to("/proc/1") else path)
        )
        errors = [await call.fails("get") for call in calls]
        assert [(one.at_fault, "ProtectProc" in one.message) for one in errors] == [
            (False, True)
        ] * 2
        assert "ProtectHome" in (await calls[0].fails("disk", path=f"{tmp_path}/home")).message
    (tmp_path / "home").rmdir()


async def test_an_argument_fills_in_a_files_name(tmp_path):
    entry = reading("/proc/{{ pid }}/status", "args: {pid: {type: integer}}")
    async with direct(tmp_path, entry) as call:
        assert (await call("get", pid=os.getpid()))["text"].startswith("Name:")


@pytest.mark.parametrize("name", ["..", ".", "", "../private", "a/b", "/a"])
async def test_an_argument_cannot_lead_to_another_folder(tmp_path, name):
    files = ["value", "leds/value", "leds/a/value", "leds/a/b/value", "private/value"]
    lay(tmp_path, dict.fromkeys(files, 0))
    steps = "[{file: value, write: '1'}, {file: 'leds/{{ name }}/value', write: '1'}]"
    command = f"{{effect: idempotent, args: {{name: {{type: string}}}}, steps: {steps}}}"
    async with direct(tmp_path, f"{{adapter: host, commands: {{put: {command}}}}}") as call:
        assert (await call.fails("put", name=name)).code == "invalid"
        assert {(tmp_path / file).read_text() for file in files} == {"0\n"}
        await call("put", name="a")
    assert [file for file in files if (tmp_path / file).read_text() == "1"] == files[:3:2]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("host, file: '{{ a }}'", "under a fixed folder"),
        ("host, file: '/sys/{% if a %}x/y{% endif %}'", "under a fixed folder"),
        ("host, file: '/proc/{{ pid }}/status'", "no argument 'pid'"),
        ("host, file: /a, expect: 'is {{ a }}'", "literally"),
        ("ros2, service: '/{{ a }}/look', type: a/B", "literally"),
        ("ros2, service: /a, type: a/B, with: {b: [{'{{ a }}': 1}]}", "literally"),
        ("ros2, service: /a, type: a/B, require: \"response.b == '{{ a }}'\"", "literally"),
        ("ros2, service: /a, type: a/B, require: respnse.b", "did you mean 'response'"),
    ],
)
async def test_a_template_that_would_not_be_rendered_is_refused_at_load(tmp_path, keys, message):
    adapter, step = keys.split(", ", 1)
    command = f"{{effect: read, args: {{a: {{type: string}}}}, {step}}}"
    with pytest.raises(Invalid, match=f"site.yaml:1: .*{message}"):
        async with direct(tmp_path, f"{{adapter: {adapter}, commands: {{get: {command}}}}}"):
            pass


async def test_a_file_that_hangs_holds_up_no_other_and_costs_one_thread(tmp_path):
    os.mkfifo(tmp_path / "stuck")
    lay(tmp_path, {"sound": 7})
    entry = reading("./{{ name }}", "args: {name: {type: string}}")
    async with direct(tmp_path, entry) as call:
        first, second = [await call.fails("get", 0.05, name="stuck") for _ in range(2)]
        assert [(one.code, one.sent) for one in (first, second)] == [
            ("timeout", True),
            ("timeout", False),
        ]
        try:
            sound, memory = await asyncio.gather(call("get", 60, name="sound"), call("memory", 60))
        finally:
            (tmp_path / "stuck").write_text("late")
        (tmp_path / "stuck").unlink()
        lay(tmp_path, {"stuck": "free"})
        assert await call("get", 60, name="stuck") == {"text": "free"}
    assert (sound, memory["percent"] > 0) == ({"text": "7"}, True)


async def test_the_hosts_own_reads_go_on_while_a_file_hangs(tmp_path):
    os.mkfifo(tmp_path / "stuck")
    async with direct(tmp_path, reading("stuck")) as call:
        assert (await call.fails("get", 0.05)).code == "timeout"
        try:
            assert (await call("memory", 60))["percent"] > 0
        finally:
            (tmp_path / "stuck").write_text("late")
