"""How edged's systemd service is set up: its user, and its unit with the drop-ins."""

import grp
import os
import pwd
import re
import stat
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from edged.core.errors import EdgedError

UNIT_FOLDERS = (
    "etc/systemd/system",
    "run/systemd/system",
    "usr/lib/systemd/system",
    "lib/systemd/system",
)

_WORD = re.compile(r'"[^"]*"|\S+')


class Unit:
    """The installed `edged.service`. With none installed, it has no settings."""

    def __init__(self, root: Path):
        folders = [root / one for one in UNIT_FOLDERS]
        units = [path for one in folders if (path := one / "edged.service").exists()]
        drop_ins = {
            path.name: path
            for one in reversed(folders)
            for path in one.glob("edged.service.d/*.conf")
        }
        self._values = defaultdict[str, list[str]](list)
        for path in (*units[:1], *(drop_ins[name] for name in sorted(drop_ins))):
            with suppress(OSError):
                text = path.read_text(errors="replace")
                for key, value in re.findall(r"(?m)^ *(\w+) *= *(.*?) *$", text):
                    self._values[key] = [*self._values[key], value] if value else []
        self.exists = bool(units)

    def value(self, key: str) -> str:
        return "".join(self._values[key][-1:])

    def environment(self, name: str) -> str | None:
        pairs = (one for line in self._values["Environment"] for one in _WORD.findall(line))
        values = dict(one.strip('"').partition("=")[::2] for one in pairs)
        return values.get(name)

    def is_on(self, key: str) -> bool:
        return self.value(key) in ("yes", "true", "on", "1")

    def lists(self, key: str, word: str) -> bool:
        """For a key whose lines add up, such as `AmbientCapabilities`."""
        return any(word in line.split() for line in self._values[key] if line[0] != "~")


class Account:
    """The user that the daemon runs as. The default is `edged`, or else the current user."""

    def __init__(self, name: str | None):
        try:
            entry = pwd.getpwnam(name or "edged")
        except KeyError:
            if name:
                raise EdgedError(f"there is no user '{name}' on this machine") from None
            entry = pwd.getpwuid(os.geteuid())
        self.name, self.uid = entry.pw_name, entry.pw_uid
        self.groups = set(os.getgrouplist(entry.pw_name, entry.pw_gid))
        if self.name == "edged":  # the unit gives it these
            granted = ("dialout", "gpio", "i2c", "systemd-journal")
            self.groups |= {one.gr_gid for one in grp.getgrall() if one.gr_name in granted}

    def fix_for_access(self, path: Path, access: int) -> str | None:
        """How to give the user this access to `path`, or None if it has it already."""
        if self._may(found := path.stat(), access):
            return self.fix_for_parents(path)
        if found.st_gid and found.st_mode >> 3 & access == access:
            with suppress(KeyError):
                return f"usermod -aG {path.group()} {self.name}"
        return (
            "install 60-edged.rules, or a udev rule like it"
            if stat.S_ISCHR(found.st_mode)
            else f"chown {self.name}: {path}"
        )

    def fix_for_parents(self, path: Path) -> str | None:
        """How to let the user into the folders above `path`, or None if it can enter them."""
        for folder in reversed(path.resolve().parents):
            if not self._may(folder.stat(), os.X_OK):
                return f"move it out of {folder}, or chmod o+x {folder}"
        return None

    def _may(self, found: os.stat_result, access: int) -> bool:
        shift = 6 if found.st_uid == self.uid else 3 if found.st_gid in self.groups else 0
        return self.uid == 0 or found.st_mode >> shift & access == access
