"""A simulated line: a text file with one `0` or `1` for each edge, the last being its level.

A file outlives the daemon, as a relay does, and anything can read it or append to it.
"""

import os
from pathlib import Path

from edged_adapters.gpio.line import GpioSettings


class SimulatedLine:
    def __init__(self, path: Path, settings: GpioSettings, *, keep_level: bool):
        self._path = path
        self._inverted = settings.active_low
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        if settings.direction == "output" and not (keep_level and self._level()):
            self.set(settings.safe == "active")

    def get(self) -> bool:
        return (self._level() == b"1") != self._inverted

    def set(self, active: bool) -> None:
        level = b"1" if active != self._inverted else b"0"
        if level != self._level():
            with self._path.open("ab") as file:
                file.write(level + b"\n")

    def release(self) -> None:
        pass

    def _level(self) -> bytes:
        with self._path.open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - 8))
            return file.read().strip()[-1:]
