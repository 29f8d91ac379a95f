"""The checks that `edged init` offers, from the units, disks, links and ports that a board has."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from edged.core.data import Values
from edged.devices import mounts
from edged.setup.service import UNIT_FOLDERS
from edged.syntax import one_line

Suggestion: TypeAlias = tuple[str, Values]

_OF_THE_SYSTEM = re.compile(r"systemd-|(serial-)?getty@|dbus|edged\.")
_ETHERNET, _RAW_IP, _PPP, _NO_HEADER = "1", "519", "512", "65534"


def suggest_checks(root: Path) -> Iterator[str]:
    """Each as a line of the site file."""
    taken = {"board"}
    for wanted, keys in (*_units(root), *_disks(root), *_links(root), *_ports(root), *_board()):
        name = stem = re.sub(r"[^\w.-]+", "-", wanted).strip("-.")[:60] or "root"
        while name in taken:
            name = f"{stem}-{len(taken)}"
        taken.add(name)
        yield one_line({name: keys})[1:-1]
    if (root / "etc/monit/monitrc").exists():
        yield "For monit's checks, run: edged import monit /etc/monit/monitrc"


def _units(root: Path) -> Iterator[Suggestion]:
    """The enabled services that are meant to stay running."""
    enabled = (root / UNIT_FOLDERS[0]).glob("*.target.wants/*.service")
    for unit in sorted({one.name for one in enabled if not _OF_THE_SYSTEM.match(one.name)}):
        names = (unit, re.sub(r"@.*\.", "@.", unit))
        files = (root / folder / name for folder in UNIT_FOLDERS for name in names)
        with suppress(OSError, StopIteration):
            text = next(filter(Path.is_file, files)).read_text(errors="replace")
            if not re.search(r"(?m)^ *(Type *= *oneshot|Condition\w+ *=\s*\|)", text):
                yield unit.removesuffix(".service"), {"unit": unit, "restart": True}


def _disks(root: Path) -> Iterator[Suggestion]:
    """One for each writable disk, at the first place where it is mounted."""
    points: dict[str, str] = {}
    with suppress(OSError):
        for mount in mounts.read("self", root / "proc"):
            if mount.source.startswith("/dev/") and not mount.read_only:
                points.setdefault(mount.source, str(mount.point))
    for point in points.values():
        yield point, {"disk": point, "below": "90%", "writable": True}


def _links(root: Path) -> Iterator[Suggestion]:
    """The physical interfaces that are in use."""
    for link in sorted((root / "sys/class/net").glob("*")):
        with suppress(OSError):
            kind, state = ((link / name).read_text().strip() for name in ("type", "operstate"))
            is_physical = (link / "device").exists() or kind == _PPP
            if is_physical and kind in (_ETHERNET, _RAW_IP, _PPP, _NO_HEADER) and state != "down":
                yield link.name, {"link": link.name}


def _ports(root: Path) -> Iterator[Suggestion]:
    for number, port in enumerate(sorted((root / "dev/serial/by-id").glob("*")), 1):
        yield f"serial-{number}", {"file": f"/{port.relative_to(root)}"}


def _board() -> Iterator[Suggestion]:
    yield "memory", {"memory": "90%"}
    yield "load", {"load_15m": 2, "per_core": True}
    yield "clock", {"clock": "synchronized", "grace": "10m"}
