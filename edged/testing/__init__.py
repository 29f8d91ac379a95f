"""For users' tests: a scripted model, a manual clock, and the contract that adapters must keep."""

from edged.testing.contract import CONTRACT, Rig
from edged.testing.doubles import ManualClock, ScriptedModel

__all__ = ["CONTRACT", "ManualClock", "Rig", "ScriptedModel"]
