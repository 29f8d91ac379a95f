"""What a Python graph's nodes use while they run."""

import contextvars
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from edged.actions import Gate, Policy
from edged.api.policies import for_undeclared
from edged.api.workers import Workers
from edged.core.data import Values
from edged.core.journal import RunOptions
from edged.core.model import Model
from edged.devices import Context, Functions, FunctionTool
from edged.devices.device import Device
from edged.devices.secrets import Secrets
from edged.store import Store
from edged.views.events import AnyEvent

DEVICE = "python"


@dataclass(frozen=True)
class Session:
    store: Store
    policy: Policy
    model: Model | None
    is_stored: bool
    """Whether the store outlives the call."""
    thread: str | None
    concurrency: int | None
    memory: Any
    """The long-term store."""
    config: Values
    """What nodes get of the caller's config."""
    context: Any
    layouts: dict[str, Any]
    """The `Layout` of the graph, and of each subgraph that has been entered, by namespace."""
    streams_messages: bool = False
    labels: dict[str, RunOptions] = field(default_factory=dict)
    """The options whose tags and metadata go on this call's events, by namespace."""

    def gate_for(self, tool: FunctionTool, workers: Workers, *, is_declared: bool) -> Gate:
        """Each function is a device of its own, so that different tools can run side by side."""
        known = workers.devices
        if tool not in known:
            wiring = f"{DEVICE}:{tool.function.__module__}.{tool.function.__qualname__}"
            adapter = Functions(
                [tool], wiring, Context(tool.spec.name, Path(), self.store.clock, str)
            )
            known[tool] = Device(
                DEVICE, adapter, kinds=(DEVICE,), fingerprint=wiring, secrets=Secrets()
            )
        policy = self.policy if is_declared else for_undeclared(self.policy)
        return Gate({DEVICE: known[tool]}, policy, self.store.ledger)

    def labelled(self, event: AnyEvent) -> Values:
        """As JSON data, with the tags and metadata of the subgraphs that it is in."""
        tags, metadata = list(event.tags), event.metadata
        parts = event.namespace.split("|") if event.namespace else []
        for depth in range(len(parts) + 1):
            if options := self.labels.get("|".join(parts[:depth])):
                tags += [tag for tag in options.tags if tag not in tags]
                metadata = metadata | options.metadata
        return dict(msgspec.to_builtins(event), tags=tags, metadata=metadata)


current_session: contextvars.ContextVar[Session] = contextvars.ContextVar("edged_session")
