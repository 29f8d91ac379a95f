"""`edged doctor`: checks that this board is set up for its site file. It opens no device."""

import asyncio
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from edged.core.clock import Clock
from edged.core.data import Values
from edged.core.errors import EdgedError, ModelError
from edged.devices import board
from edged.devices.device import Device
from edged.devices.secrets import Secrets
from edged.model.files import cache, hub
from edged.model.files.recipes import RECIPES, TIERS
from edged.model.local.client import memory_needed
from edged.runtime import load_workflows, site_warnings
from edged.setup import recovery
from edged.setup.check_rights import examine_checks
from edged.setup.findings import Finding
from edged.setup.service import Account, Unit
from edged.site.recipients import Recipient
from edged.site.site import Site
from edged.store.database import examine
from edged.transports.socket.client import Client

_MIN_FREE_BYTES = 50 * 10**6


def examine_board(file: Path, user: str | None, root: Path = Path("/")) -> Iterator[Finding]:
    try:
        site = Site.load(file, Clock())
        notes = list(site_warnings(site, load_workflows(site)))
    except EdgedError as error:
        yield Finding("problem", "site", error.message)
        return
    yield Finding("ok", "site", f"{file} is valid")
    yield from (Finding("warning", "site", note) for note in notes)
    unit, status = Unit(root), _status(site)
    account = Account(user or ("root" if unit.value("User") == "root" else None))
    daemon = status["pid"] if status else None
    for device in site.devices.values():
        yield from _device(device, account, daemon, root)
    for name, to in site.spec.notify.items():
        yield from _recipient(name, to, account, site.secrets)
    yield from _sandbox(unit)
    devices, state_dir = site.devices.values(), site.paths.state_dir
    yield from recovery.rights(devices, state_dir, account.name, daemon, root)
    yield recovery.watchdog(root)
    yield from examine_checks(site, unit, account, root)
    try:
        free = board.read_memory(root / "proc")[1]
    except OSError as error:
        free = None
        yield Finding("warning", "memory", f"cannot read {error.filename}: {error.strerror}")
    yield from _model(site, account, free)
    if free is not None:
        yield from _tiers(site, free)
    yield from _store(site, account, status)
    yield _clock(root)
    with suppress(OSError):
        if (power := board.read_power(root / "sys")).undervoltage or power.undervoltage_earlier:
            yield Finding(
                "warning",
                "supply",
                "the supply voltage is too low, or has been since boot",
                "use a stronger supply or a shorter cable",
            )


def _status(site: Site) -> Values | None:
    with suppress(EdgedError), Client(site.paths.socket) as client:
        return dict(client.call("status"))
    return None


def _device(device: Device, account: Account, daemon: int | None, root: Path) -> Iterator[Finding]:
    findings = list(_files(device.name, device.secret_files.values(), account))
    for path in () if device.adapter.simulated else device.adapter.paths():
        if not path.exists():
            advice = "check its cable, its driver or overlay, and its name in the site file"
            findings.append(Finding("problem", device.name, f"{path} does not exist", advice))
        elif path.is_char_device():
            if fix := account.fix_for_access(path, os.R_OK | os.W_OK):
                findings.append(
                    Finding("problem", device.name, f"{account.name} may not use {path}", fix)
                )
            findings += _serial_port(device.name, path, daemon, root)
    yield from findings or [
        Finding("ok", device.name, "simulated" if device.adapter.simulated else device.wiring)
    ]


def _serial_port(name: str, path: Path, daemon: int | None, root: Path) -> Iterator[Finding]:
    if not (real := path.resolve()).name.startswith("tty") and real.parent.name != "pts":
        return
    if path.name.startswith(("ttyUSB", "ttyACM")):
        yield Finding(
            "warning",
            name,
            f"the name {path} may change when the device is plugged in again",
            "use its path under /dev/serial/by-id",
        )
    if board.is_bluetooth_port(root, real):
        fix = "for the header's pins use /dev/serial0, or set dtoverlay=disable-bt"
        yield Finding("warning", name, f"{path} is the UART of the board's Bluetooth", fix)
    # Only root sees other users' open files, and ModemManager and agetty are root's.
    if not os.access(root / "proc/1/fd", os.R_OK) and os.geteuid():
        text = f"cannot check whether another user's process has {path} open"
        yield Finding("warning", name, text, "run `edged doctor` as root")
    for process in (root / "proc").glob("[0-9]*"):
        with suppress(OSError):
            if int(process.name) != daemon and _holds(process, real):
                holder = (process / "comm").read_text().strip()
                advice = {
                    "ModemManager": "make ModemManager ignore this port, as 60-edged.rules shows",
                    "agetty": f"systemctl mask --now serial-getty@{real.name}",
                }
                yield Finding(
                    "problem",
                    name,
                    f"{holder} (process {process.name}) holds {path}",
                    advice.get(holder, "stop it, unless it is a simulator on this pty"),
                )


def _holds(process: Path, file: Path) -> bool:
    for descriptor in (process / "fd").iterdir():
        with suppress(FileNotFoundError):  # it has been closed since the listing
            if descriptor.readlink() == file:
                return True
    return False


def _sandbox(unit: Unit) -> Iterator[Finding]:
    """Warn about settings in the systemd unit that hide things from the daemon."""
    if unit.is_on("ProtectHome"):
        text = f"ProtectHome={unit.value('ProtectHome')} hides /home, even from ReadWritePaths="
        yield Finding("warning", "unit", text, "set ProtectHome=read-only")
    if (value := unit.value("ProtectProc")) in ("invisible", "noaccess", "ptraceable"):
        text = f"ProtectProc={value} hides other users' processes from the host's commands"
        yield Finding("warning", "unit", text, "remove ProtectProc= from the unit")


def _recipient(name: str, to: Recipient, account: Account, secrets: Secrets) -> Iterator[Finding]:
    if to.run and not shutil.which(to.command[0]):
        text = f"{to.command[0]} is not a program that can be run"
        yield Finding("problem", name, text, "install it, or correct 'run' in the site file")
    if to.is_apprise and not to.problem():  # which is among the site's warnings
        from edged.notify.apprise import Apprise

        try:
            asyncio.run(Apprise(to, secrets).check())
        except EdgedError as error:
            yield Finding("problem", name, error.message)
    yield from _files(name, [one for one in structs.astuple(to) if isinstance(one, Path)], account)


def _files(name: str, paths: Iterable[Path], account: Account) -> Iterator[Finding]:
    for path in paths:
        if not path.exists():
            fix = "create it, or correct the path in the site file"
            yield Finding("problem", name, f"{path} does not exist", fix)
        elif grant := account.fix_for_access(path, os.R_OK):
            yield Finding("problem", name, f"{account.name} may not read {path}", grant)


def _model(site: Site, account: Account, free: int | None) -> Iterator[Finding]:
    settings = site.spec.model
    if not settings:
        yield Finding("ok", "model", "none, so decisions use only rules")
        return
    if settings.is_remote:
        problem = settings.problem()
        yield Finding("problem" if problem else "ok", "model", problem or f"at {settings.address}")
        if not settings.fallback:
            return
        settings = settings.of_fallback
    try:
        files = settings.files()
    except ModelError as error:
        yield Finding("problem", "model", error.message)
        return
    fix = account.fix_for_access(files[0], os.R_OK)
    yield Finding("problem" if fix else "ok", "model", str(files[0]), fix or "")
    if free is None:
        return
    needed = memory_needed(path.stat().st_size for path in files if path)
    text = f"{free >> 20} MiB is available, and the model needs {needed >> 20} MiB"
    enough = free >= needed
    yield Finding(
        "ok" if enough else "problem",
        "memory",
        text,
        "" if enough else "free some memory, or remove 'model' from the site file",
    )


def _tiers(site: Site, free: int) -> Iterator[Finding]:
    settings = site.spec.model
    if settings and settings.is_remote:
        return
    needs = {
        tier: memory_needed(RECIPES[part].size for part in hub.parts_of(tier)) for tier in TIERS
    }
    verdicts = (
        f"{tier} {'fits' if needed <= free else 'does not fit'} ({needed >> 20} MiB)"
        for tier, needed in needs.items()
    )
    yield Finding("ok", "model tiers", ", ".join(verdicts))
    record = settings and settings.name and cache.lookup(settings.name)
    if record and hub.superseded(record):
        text = f"{record.source} works for decisions, but was not trained for tool calls"
        yield Finding("warning", "model", text, "run `edged model pull`")


def _store(site: Site, account: Account, status: Values | None) -> Iterator[Finding]:
    folder = site.paths.state_dir
    existing = next(one for one in (folder, *folder.parents) if one.exists())
    if fix := (
        account.fix_for_access(folder, os.W_OK | os.X_OK)
        if existing == folder
        else account.fix_for_parents(existing / folder.name)
    ):
        yield Finding("problem", "store", f"{account.name} may not write in {folder}", fix)
    if (free := shutil.disk_usage(existing).free) < _MIN_FREE_BYTES:
        yield Finding(
            "warning", "store", f"its disk has only {free // 10**6} MB free", "free some space"
        )
    if status and status["store"]["lost"]:
        yield Finding(
            "problem",
            "store",
            status["store"]["lost"],
            "check the state of the devices, then run `edged acknowledge`",
        )
    elif problem := (status["store"]["problem"] if status else examine(folder / "edged.db")):
        yield Finding("problem", "store", problem)
    else:
        yield Finding(
            "ok", "store", f"{folder}, with the daemon {'running' if status else 'stopped'}"
        )


def _clock(root: Path) -> Finding:
    """Check the wall clock. Only records, TLS, and schedules by time of day depend on it."""
    if time.time() < Path(__file__).stat().st_mtime:
        return Finding(
            "warning",
            "clock",
            "the clock is in the past, so timestamps will be wrong and TLS may fail",
            "timedatectl set-ntp true",
        )
    if not any(
        (root / path).exists()
        for path in ("dev/rtc0", "run/systemd/timesync/synchronized", "run/chrony")
    ):
        return Finding(
            "warning",
            "clock",
            "there is no real-time clock, and no sign of time sync",
            "timedatectl set-ntp true",
        )
    return Finding("ok", "clock", time.strftime("%Y-%m-%d %H:%M %Z"))
