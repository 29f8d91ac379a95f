"""What a Python graph's nodes use while they run."""

import asyncio
import contextvars
import weakref
from dataclasses import dataclass
from pathlib import Path

from edged.actions import Gate, Policy
from edged.core.model import Model
from edged.devices import Context, Functions, FunctionTool
from edged.devices.device import Device
from edged.devices.secrets import Secrets
from edged.store import Store

DEVICE = "python"

_devices: "weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, dict[FunctionTool, Device]]" = (
    weakref.WeakKeyDictionary()
)


@dataclass(frozen=True)
class Session:
    store: Store
    policy: Policy
    model: Model | None

    def gate_for(self, tool: FunctionTool) -> Gate:
        """Each function is a device of its own, so that different tools can run side by side."""
        known = _devices.setdefault(asyncio.get_running_loop(), {})
        if tool not in known:
            wiring = f"{DEVICE}:{tool.function.__module__}.{tool.function.__qualname__}"
            adapter = Functions(
                [tool], wiring, Context(tool.spec.name, Path(), self.store.clock, str)
            )
            known[tool] = Device(
                DEVICE, adapter, kinds=(DEVICE,), fingerprint=wiring, secrets=Secrets()
            )
        return Gate({DEVICE: known[tool]}, self.policy, self.store.ledger)


current_session: contextvars.ContextVar[Session] = contextvars.ContextVar("edged_session")
