"""Whether the service may do what the site's checks need, and which drop-in would let it."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from edged.core.data import Values
from edged.setup import polkit
from edged.setup.findings import Finding
from edged.setup.service import UNIT_FOLDERS, Account, Unit
from edged.site.site import Site
from edged.syntax import program_path
from edged.workflow.catalogue import SHIPPED

if TYPE_CHECKING:
    from edged.checks import CompiledCheck

_FILES = SHIPPED.with_name("systemd")
_PRIVATE = ("/tmp/", "/var/tmp/")
_OTHER_UNITS = ("usr/local/lib/systemd/system", "run/systemd/generator*")
_ONLY_LOOK = ("file", "filesystem", "filesystem_io")
"""The tools that need no access to a path itself."""


def examine_checks(site: Site, unit: Unit, account: Account, root: Path) -> Iterator[Finding]:
    hosts = [one for one in site.devices.values() if "host" in one.kinds]
    if not site.checks or hosts[0].adapter.simulated:
        return
    rights = _Rights(unit, account, root)
    findings = [
        found._replace(subject=name)
        for name, check in site.checks.items()
        for found in dict.fromkeys(rights.lacking(check))
    ]
    yield from findings or [Finding("ok", "checks", f"all {len(site.checks)} have what they need")]


def _drop_in(text: str, name: str) -> Finding:
    fix = f"install -D -m644 -t /etc/systemd/system/edged.service.d {_FILES}/drop-ins/{name}"
    return Finding("problem", "", text, f"{fix}, then reload systemd and restart edged")


class _Rights:
    def __init__(self, unit: Unit, account: Account, root: Path):
        self._unit, self._account, self._root = unit, account, root

    def lacking(self, check: "CompiledCheck") -> Iterator[Finding]:
        for tool, args in check.reads:
            yield from self._to_read(tool, args)
        for unit in filter(None, (one.unit for one in check.actions)):
            yield from self._to_manage(unit)
        for command in check.commands.values():
            for step in command["steps"]:
                if not shutil.which(program := program_path(step["run"][0], check.place)):
                    text = f"{program} is not a program that can be run"
                    yield Finding("problem", "", text, "correct its path, or chmod +x it")
            if command["effect"] != "read" and self._is_confined():
                text = (
                    f"its script runs as {self._account.name}, cannot write to any disk, and "
                    "what it starts is killed when edged stops"
                )
                yield _drop_in(text, "scripts.conf")._replace(level="warning")

    def _is_confined(self) -> bool:
        return self._unit.exists and self._unit.value("KillMode") != "process"

    def _has(self, capability: str) -> bool:
        return not self._account.uid or self._unit.lists("AmbientCapabilities", capability)

    def _to_read(self, tool: str, args: Values) -> Iterator[Finding]:
        unit, name = self._unit, self._account.name
        if tool == "ping" and not self._has("CAP_NET_RAW") and not self._is_in_the_ping_range():
            yield _drop_in(f"{name} may not ping", "ping.conf")
        if tool == "clock" and unit.is_on("ProtectClock"):
            yield _drop_in("the unit forbids asking about the clock", "clock.conf")
        if tool == "process_io" and not self._has("CAP_SYS_PTRACE"):
            yield _drop_in(f"{name} may not look into other users' processes", "read-all.conf")
        for key in ("path", "process", "to", "of", "ca_file"):
            is_a_path = key != "process" or args.get("by") == "pidfile"
            if is_a_path and (text := str(args.get(key))).startswith("/"):
                access = os.W_OK if key == "to" else 0 if tool in _ONLY_LOOK else os.R_OK
                yield from self._to_reach(Path(text), access)

    def _to_reach(self, path: Path, access: int) -> Iterator[Finding]:
        account = self._account
        if self._unit.is_on("PrivateTmp") and str(path).startswith(_PRIVATE):
            yield _drop_in(f"the unit hides {path}", "read-all.conf")
            return
        with suppress(OSError):  # which the check itself reports
            there = next(one for one in (path, *path.parents) if one.exists())
            if not (fix := account.fix_for_access(there, access if there == path else os.X_OK)):
                return
            if access == os.W_OK and there == path:
                fix = (
                    fix
                    if fix.startswith("usermod")
                    else f"let a group of {account.name}'s write to it"
                )
                yield Finding("problem", "", f"{account.name} may not connect to {path}", fix)
            elif not self._has("CAP_DAC_READ_SEARCH"):
                yield _drop_in(f"{account.name} may not read {path}", "read-all.conf")

    def _is_in_the_ping_range(self) -> bool:
        with suppress(OSError):
            low, high = map(
                int, (self._root / "proc/sys/net/ipv4/ping_group_range").read_text().split()
            )
            return any(low <= group <= high for group in self._account.groups)
        return False

    def _to_manage(self, unit: str) -> Iterator[Finding]:
        root, template = self._root, re.sub(r"@.*\.", "@.", unit)
        folders = [found for one in (*UNIT_FOLDERS, *_OTHER_UNITS) for found in root.glob(one)]
        if not any(os.path.lexists(one / name) for one in folders for name in (unit, template)):
            yield Finding("problem", "", f"there is no unit {unit}", "correct 'restart'")
        if not self._account.uid:
            return
        rules = root / "etc/polkit-1/rules.d/50-edged.rules"
        try:
            if not polkit.has_rule(root, unit):
                fix = f'add "{unit}" to {rules}, a copy of {_FILES}/50-edged.polkit.rules'
                yield Finding("problem", "", f"no polkit rule lets edged restart {unit}", fix)
            elif not polkit.is_installed(root):
                fix = "install polkitd 0.106 or later, or the drop-in scripts.conf"
                yield Finding("problem", "", f"no polkitd reads the rule for {unit}", fix)
        except OSError:
            text = f"cannot see whether polkit lets edged restart {unit}"
            yield Finding("warning", "", text, "run `edged doctor` as root")
