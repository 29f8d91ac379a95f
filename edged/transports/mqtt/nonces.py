"""What makes a command work once, and only now.

A command must quote a random nonce that this process gave out in the last minute of uptime. So the
board needs no true clock, and no record on disk: a restart voids every command that was signed.
"""

import secrets
from dataclasses import dataclass, field

from edged.core.clock import Clock
from edged.core.errors import Refused
from edged.fleet.protocol import NONCE_LIFE

_SHARED_FOR = 5
"""Seconds for which everyone gets the same nonce. Anyone may ask, so asking must cost no memory."""


@dataclass
class _Nonce:
    born: float
    used_by: set[str] = field(default_factory=set)


class Nonces:
    def __init__(self, clock: Clock):
        self._clock = clock
        self._live: dict[str, _Nonce] = {}

    def issue(self) -> str:
        self._forget_old()
        now, newest = self._clock.uptime(), next(reversed(self._live), None)
        if newest is None or now >= self._live[newest].born + _SHARED_FOR:
            self._live[newest := secrets.token_hex(16)] = _Nonce(now)
        return newest

    def spend(self, nonce: str, command: str) -> None:
        """`command` is the id of a command whose signature is good."""
        self._forget_old()
        if nonce not in self._live:
            message = f"the command is over {NONCE_LIFE}s old, or is from before a restart"
            raise Refused(message, code="expired")
        if command in self._live[nonce].used_by:
            raise Refused("the command has been received before", code="replayed")
        self._live[nonce].used_by.add(command)

    def _forget_old(self) -> None:
        oldest = self._clock.uptime() - NONCE_LIFE
        self._live = {nonce: one for nonce, one in self._live.items() if one.born > oldest}
