"""A run's life: queueing, leases, recovery, and what the outside sees of it."""

from edged.runtime.runtime import Runtime, load_workflows

__all__ = ["Runtime", "load_workflows"]
