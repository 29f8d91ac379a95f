"""Reads the board's load, memory and clock."""

import ctypes
import errno
import os
from functools import partial
from pathlib import Path

import psutil

from edged.devices import INTERNAL, ToolError, Values, read_memory
from edged_adapters.host.probes.prober import Counters, Prober, percent

_UNSYNCHRONIZED = 16_000_000
"""Microseconds. The kernel's bound on the clock's error grows to this when nothing renews it."""


class _Timex(ctypes.Structure):
    """The start of `struct timex`, and room for the rest. With `modes` at 0 it sets nothing."""

    _fields_ = (
        ("modes", ctypes.c_uint),
        ("offset", ctypes.c_long),
        ("freq", ctypes.c_long),
        ("maxerror", ctypes.c_long),
        ("rest", ctypes.c_byte * 256),
    )


async def usage(prober: Prober, timeout: float) -> Values:
    read = partial(prober.machine.read_sensor, "/proc", timeout=timeout)
    rates = await prober.rates("cpu", await read(_cpu_times), partial(read, _cpu_times))
    whole = sum(rates.values())
    return await read(_levels) | {
        "uptime": round(prober.machine.clock.uptime()),
        "cpu_percent": percent(whole - rates["idle"] - rates["iowait"], whole),
        "cpu_user": percent(rates["user"], whole),
        "cpu_system": percent(rates["system"], whole),
        "cpu_wait": percent(rates["iowait"], whole),
        "cpu_steal": percent(rates["steal"], whole),
    }


async def clock(_prober: Prober, timeout: float) -> Values:
    """It judges as timedatectl does, so it works with timesyncd, chrony and ntpd alike."""
    timex = _Timex()
    if ctypes.CDLL(None, use_errno=True).adjtimex(ctypes.byref(timex)) < 0:
        number = ctypes.get_errno()
        advice = "; its service needs the drop-in clock.conf" * (number == errno.EPERM)
        message = f"edged cannot ask about the clock: {os.strerror(number)}{advice}"
        raise ToolError(INTERNAL, message, sent=False)
    return {"synchronized": timex.maxerror < _UNSYNCHRONIZED, "max_error": timex.maxerror / 1e6}


def _cpu_times() -> Counters:
    """A guest's time is already counted in `user` and `nice`."""
    times: dict[str, float] = psutil.cpu_times()._asdict()
    return {name: one for name, one in times.items() if not name.startswith("guest")}


def _levels() -> Values:
    (installed, available), swap = read_memory(Path("/proc")), psutil.swap_memory()
    open_files, _, most_files = map(int, Path("/proc/sys/fs/file-nr").read_text().split())
    loads = zip(("load", "load_5m", "load_15m"), os.getloadavg(), strict=True)
    return {name: round(load, 2) for name, load in loads} | {
        "cores": os.cpu_count() or 1,
        "memory": installed - available,
        "memory_percent": percent(installed - available, installed),
        "swap": swap.used,
        "swap_percent": percent(swap.used, swap.total),
        "open_files": open_files,
        "open_files_percent": percent(open_files, most_files),
    }
