"""A run's life: queueing, leases, recovery, and what the outside sees of it."""

from edged.runtime.loading import concerns, load_workflows
from edged.runtime.runtime import Runtime

__all__ = ["Runtime", "concerns", "load_workflows"]
