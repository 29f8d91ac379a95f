"""The guided demo: simulated devices, with the real daemon, store and model."""

from edged.demo.tour import run_demo

__all__ = ["run_demo"]
