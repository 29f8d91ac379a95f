"""What a workflow's nodes use while they run."""

from dataclasses import dataclass

from edged.actions import Gate
from edged.core.model import Model
from edged.store import Memory


@dataclass
class Services:
    gate: Gate
    model: Model | None
    memory: Memory
