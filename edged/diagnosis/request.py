"""What the daemon sends to the child process that makes a diagnosis."""

from pathlib import Path

from msgspec import Struct

from edged.devices.board import Board
from edged.diagnosis.settings import WhySettings


class Request(Struct, frozen=True):
    board: Board
    settings: WhySettings
    normal: Path
    since: float | None
