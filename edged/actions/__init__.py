"""The gate, through which every tool call passes, and the policy that it applies."""

from edged.actions.call import Request
from edged.actions.gate import Gate
from edged.actions.policy import Approvers, Policy

__all__ = ["Approvers", "Gate", "Policy", "Request"]
