"""The daemon's process: start-up, signals and shutdown."""

from edged.daemon.process import make_safe, serve

__all__ = ["make_safe", "serve"]
