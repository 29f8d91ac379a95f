"""A simulated cooling loop: a controller behind a real pty, and a fan on a simulated relay."""

import os
import threading
import tty
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Fault:
    words: str
    cure: str | None


FAULTS = {
    "hung": Fault("main loop frozen, no scheduler tick for 94 s", "RESET"),
    "airlock": Fault("impeller is churning a pocket of air, flow 0.0 l/min", "PRIME"),
    "leak": Fault("drip tray is wet and the reservoir is draining", None),
}


class Plant:
    def __init__(self, folder: Path, fault: Fault):
        self.fault: Fault | None = fault
        self.commands: list[str] = []
        """The writes that the controller has received."""
        self.before_reply: Callable[[], object] = lambda: None
        """Called when a write has taken effect, and its OK has not gone out yet."""
        self._relay = folder / "fan.line"
        # Holding the far end open too keeps the pty alive while the daemon is dead.
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        (folder / "controller.tty").symlink_to(os.ttyname(self._slave))
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self) -> None:
        os.close(self._slave)

    @property
    def relay_levels(self) -> list[str]:
        return self._relay.read_text().split() if self._relay.exists() else []

    @property
    def celsius(self) -> float:
        if not self.fault:
            return 41.5
        return 79.0 if self.relay_levels[-1:] == ["1"] else 82.5

    def _serve(self) -> None:
        with suppress(OSError), os.fdopen(self._master, "r+b", buffering=0) as wire:
            for request in wire:
                wire.write(
                    f"{self._answer(request.decode(errors='replace').strip())}\r\n".encode(
                        errors="replace"
                    )
                )

    def _answer(self, request: str) -> str:
        if request == "TEMP?":
            return f"T={self.celsius}"
        if request == "FAULT?":
            return f"F={self.fault.words if self.fault else 'none'}"
        if request not in ("RESET", "PRIME"):
            return "ERR unknown command"
        self.commands.append(request)
        if self.fault and self.fault.cure == request:
            self.fault = None
        self.before_reply()
        return "OK"
