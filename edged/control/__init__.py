"""Every operation that a daemon offers, and who may call it. It knows of no transport."""

from edged.control.control import OPERATIONS, Control
from edged.control.operations import Operation
from edged.control.principals import KeyHolder, LocalUser, Principal, RosCaller

__all__ = ["OPERATIONS", "Control", "KeyHolder", "LocalUser", "Operation", "Principal", "RosCaller"]
