"""`edged doctor`'s checks of the last resorts: the hardware watchdog, and the right to reboot."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from edged.devices import mounts
from edged.devices.device import Device
from edged.setup import polkit
from edged.setup.findings import Finding

_REBOOT_ACTIONS = dict.fromkeys(
    ("org.freedesktop.login1.reboot", "org.freedesktop.login1.reboot-multiple-sessions"),
    "51-edged-reboot.polkit.rules",
)
_CONFIG_FOLDERS = ("usr/lib/systemd", "usr/local/lib/systemd", "run/systemd", "etc/systemd")
"""The last has the highest priority."""
_OFF = re.compile(r"off|infinity|0+[a-z]*|")
_INSTALL = "install edged-watchdog.conf, and run `systemctl daemon-reexec`"


def watchdog(root: Path) -> Finding:
    """It reads sysfs, since opening the device would start its countdown."""
    settings = _systemd_settings(root)
    name = Path(settings.get("WatchdogDevice") or "watchdog0").name
    folder = root / "sys/class/watchdog" / ("watchdog0" if name == "watchdog" else name)
    identity, state = _read(folder / "identity"), _read(folder / "state")
    if not folder.exists():
        text, fix = "there is no hardware watchdog", "load its driver, or enable its overlay"
    elif _OFF.fullmatch(settings.get("RuntimeWatchdogSec", "")):
        text, fix = "systemd does not use it, so a board that hangs stays hung", _INSTALL
        if state == "active":
            text, fix = "another program feeds it", f"remove the watchdog package, {_INSTALL}"
    elif state == "inactive":
        text = "it is configured, but not running"
        fix = "run `systemctl daemon-reexec`; if that fails, lower RuntimeWatchdogSec"
    elif identity == "Software Watchdog":
        text, fix = "softdog cannot reset a kernel that has hung", "load the hardware's driver"
    elif _OFF.fullmatch(settings.get("RebootWatchdogSec", "10min")):
        text, fix = "it is off during a reboot, so one that hangs stays hung", _INSTALL
    else:
        seconds = _read(folder / "timeout")
        after = f"{seconds}s" if seconds else settings["RuntimeWatchdogSec"]
        return Finding("ok", "watchdog", f"{identity or name} resets a hung board after {after}")
    return Finding("warning", "watchdog", text, fix)


def rights(
    devices: Iterable[Device], state_dir: Path, user: str, daemon: int | None, root: Path
) -> Iterator[Finding]:
    """What would stop a reboot or a network repair. `daemon` is the daemon's process id."""
    for device in (one for one in devices if not one.adapter.simulated):
        actions = dict(device.adapter.polkit_actions())
        if any(tool.spec.reboots for tool in device.tools.values()):
            actions |= _REBOOT_ACTIONS
            yield from _lasting_store(device.name, state_dir, root)
        if actions and user != "root":
            yield _permission(device.name, actions, user, daemon, root)


def _lasting_store(name: str, state_dir: Path, root: Path) -> Iterator[Finding]:
    with suppress(OSError):
        if kind := mounts.volatile_kind(mounts.read("self", root / "proc"), state_dir):
            text = f"it will not reboot, since {state_dir} is on {kind} and the count would be lost"
            yield Finding("problem", name, text, "move 'state_dir' to a disk")


def _permission(
    name: str, actions: dict[str, str], user: str, daemon: int | None, root: Path
) -> Finding:
    try:
        lacking = [one for one in actions if not _is_granted(one, user, daemon, root)]
    except OSError as error:
        text = f"cannot check its polkit rules in {error.filename}: {error.strerror}"
        return Finding("warning", name, text, "run `edged doctor` as root")
    if not lacking:
        return Finding("ok", name, f"polkit allows {user} what it needs")
    text = f"polkit does not allow {user} {', '.join(lacking)}"
    return Finding("problem", name, text, f"install polkitd, and {actions[lacking[0]]}")


def _is_granted(action: str, user: str, daemon: int | None, root: Path) -> bool:
    """Ask polkit about the running daemon. Failing that, look for a rule that names the two."""
    if daemon and root == Path("/") and not os.geteuid() and shutil.which("pkcheck"):
        with suppress(subprocess.TimeoutExpired):
            asking = ["pkcheck", "--action-id", action, "--process", str(daemon)]
            # 0 is a yes, 1 and 2 are a no, and the rest mean that polkit could not be asked.
            if (status := subprocess.run(asking, capture_output=True, timeout=30).returncode) < 3:
                return status == 0
    return polkit.is_installed(root) and polkit.has_rule(root, action, user)


def _systemd_settings(root: Path) -> dict[str, str]:
    """See systemd-system.conf(5)."""
    folders = [root / one for one in _CONFIG_FOLDERS]
    main = [path for one in folders if (path := one / "system.conf").exists()]
    drop_ins = {path.name: path for one in folders for path in one.glob("system.conf.d/*.conf")}
    settings: dict[str, str] = {}
    for path in (*main[-1:], *(drop_ins[name] for name in sorted(drop_ins))):
        settings.update(re.findall(r"(?m)^[ \t]*(\w+)[ \t]*=[ \t]*(\S*)", _read(path)))
    return settings


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""
