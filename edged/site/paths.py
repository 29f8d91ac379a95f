"""Finds a site's state folder and socket, even when its file has errors.

Outputs must be made safe, and a running daemon must be reachable, even after a bad edit.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from edged.core.errors import Invalid
from edged.syntax import Item, Source, overlay, parse

DEFAULT_FILES = (Path("edged.yaml"), Path("/etc/edged/edged.yaml"))

_LINE = re.compile(rb"^(?:state_dir|socket) *:.*$", re.MULTILINE)


@dataclass(frozen=True)
class Paths:
    state_dir: Path
    socket: Path

    @classmethod
    def of(cls, file: Path, state_dir: Path | None, socket: Path | None) -> "Paths":
        state_dir = state_dir or overlay.original(file).parent / "state"
        return cls(state_dir, socket or state_dir / "edged.sock")


_SERVICE = Paths(Path("/var/lib/edged"), Path("/run/edged/edged.sock"))
"""What the package and `edged init` put in /etc/edged/edged.yaml."""


def find_site_file(given: Path | None) -> Path:
    if found := given or next(filter(Path.exists, DEFAULT_FILES), None):
        return found
    raise Invalid(
        "no site file at ./edged.yaml or /etc/edged/edged.yaml; name one with -c or EDGED_CONFIG, "
        "or write one with `edged init`"
    )


def locate(file: Path) -> Paths:
    """Raises `Invalid` only if the file cannot be read, and no service is known to use it."""
    try:
        source = Source.read(file)
    except Invalid:
        if paths := _of_the_service(file):
            return paths
        raise
    keys: dict[str, Item] = {}
    try:
        keys = source.load().mapping()
    except Invalid:
        for line in _LINE.findall(source.content):
            with suppress(Invalid):
                keys |= Source(source.file, line).load().mapping()
    state_dir, socket = (
        parse(keys[key], Path) if keys.get(key) and keys[key].value else None
        for key in ("state_dir", "socket")
    )
    paths = Paths.of(file, state_dir, socket)
    if not state_dir and not os.path.exists(paths.state_dir):  # noqa: PTH110 it never raises
        return _of_the_service(file, if_used=True) or paths
    return paths


def _of_the_service(file: Path, *, if_used: bool = False) -> Paths | None:
    """For a file that has lost its `state_dir`, as one does that a power cut has emptied."""
    if managed := os.environ.get("STATE_DIRECTORY"):
        is_used = Path(managed, "versions").exists()
        return Paths.of(file, Path(managed), None) if is_used or not if_used else None
    if file == DEFAULT_FILES[-1] and _SERVICE.socket.is_socket():
        return _SERVICE
    return None
