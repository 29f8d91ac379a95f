"""Reads how a file system is mounted, how full it is, and how busy its disk is."""

import os
import stat
from functools import partial
from pathlib import Path

from edged.devices import INTERNAL, ToolError, Values, mounts
from edged_adapters.host import failures
from edged_adapters.host.probes.prober import Counters, Prober, percent

_SECTOR = 512


async def filesystem(prober: Prober, path: str, timeout: float) -> Values:
    machine = prober.machine
    mount, is_own = await machine.use_file(path, partial(_find, path), timeout)
    measured = str(mount.point) if is_own else path
    space, inodes = await machine.disk(measured, timeout)
    return {
        "mounted": is_own,
        "mount_point": str(mount.point),
        "read_only": mount.read_only,
        "flags": "ro" + mount.flags[2:] if mount.read_only else mount.flags,
        "used": space.total - space.free,
        "free": space.free,
        "percent": percent(space.total - space.free, space.total),
        "free_percent": percent(space.free, space.total) if space.total else 100,
        "inodes": inodes.total - inodes.free,
        "free_inodes": inodes.free,
        "inodes_percent": percent(inodes.total - inodes.free, inodes.total),
        "free_inodes_percent": percent(inodes.free, inodes.total) if inodes.total else 100,
    }


async def filesystem_io(prober: Prober, path: str, timeout: float) -> Values:
    mount, _ = await prober.machine.use_file(path, partial(_find, path), timeout)
    count = partial(prober.machine.read_sensor, mount.source, partial(_count, mount), timeout)
    rates = dict(await prober.rates(("disk", mount.device), await count(), count))
    busy, operations = rates.pop("busy"), rates["reads"] + rates["writes"]
    rounded = {name: round(rate, 1) for name, rate in rates.items()}
    return rounded | {"service_time": round(busy / operations, 6) if operations else 0}


def _find(path: str) -> tuple[mounts.Mount, bool]:
    """The mount of a path, and whether the path is its very mount point or device.

    The table is that of process 1, because edged's own sandbox has every disk read-only.
    """
    failures.refuse_hidden_processes()
    try:
        found, table = Path(path).stat(), mounts.read("1")
    except FileNotFoundError:
        failures.refuse_hidden_path(path)
        raise
    real = Path(path).resolve()
    if not stat.S_ISBLK(found.st_mode):
        if not (mount := mounts.holding(table, real)):
            raise ToolError(INTERNAL, f"{path} is on no mount that edged can see", sent=False)
        return mount, mount.point == real
    for mount in table:
        if mount.device == _number(found.st_rdev) or Path(mount.source) == real:
            return mount, True
    raise ToolError("absent", f"{path} is not mounted", sent=False)


def _count(mount: mounts.Mount) -> Counters:
    """The columns are in the kernel's Documentation/block/stat."""
    device = mount.device
    if device.startswith("0:") and mount.source.startswith("/dev/"):  # as with btrfs
        device = _number(Path(mount.source).stat().st_rdev)
    if not (path := Path("/sys/dev/block", device, "stat")).exists():
        raise ToolError(INTERNAL, f"{mount.point} is not on a disk", sent=False)
    reads, _, read, reading, writes, _, written, writing, *_ = map(int, path.read_text().split())
    return {
        "reads": reads,
        "writes": writes,
        "disk_read": read * _SECTOR,
        "disk_write": written * _SECTOR,
        "busy": (reading + writing) / 1000,
    }


def _number(device: int) -> str:
    return f"{os.major(device)}:{os.minor(device)}"
