"""One fact that outlasts a reboot, kept as an empty file."""

import os
from pathlib import Path

from edged.devices import INTERNAL, ToolError


class Mark:
    def __init__(self, path: Path):
        self._path = path

    def is_set(self) -> bool:
        return self._path.exists()

    def set(self) -> None:
        """It is on disk when this returns."""
        try:
            self._path.touch()
            folder = os.open(self._path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        except OSError as error:
            message = f"cannot write {self._path}: {error.strerror}"
            raise ToolError(INTERNAL, message, sent=False) from None

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
