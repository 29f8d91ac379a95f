"""What the probes share, and what they remember from one call to the next."""

import grp
import pwd
from collections.abc import Awaitable, Callable, Hashable, Mapping
from typing import NamedTuple, TypeAlias

from edged.devices import Values
from edged_adapters.host.machine import Machine
from edged_adapters.host.systemd import Systemd

Counters: TypeAlias = Mapping[str, float]

_SHORTEST = 0.5
"""Seconds. The kernel counts CPU time in hundredths, so a shorter interval is mostly noise."""
_LONGEST = 3600


class _Mark(NamedTuple):
    time: float
    counters: Counters


class Prober:
    def __init__(self, machine: Machine):
        self.machine = machine
        self.systemd = Systemd(machine.run, repr)
        self.pids: dict[tuple[str, str], int] = {}
        """Where each process was last found, which saves reading every process again."""
        self._marks: dict[Hashable, list[_Mark]] = {}

    async def rates(
        self, key: Hashable, counters: Counters, read: Callable[[], Awaitable[Counters]]
    ) -> Counters:
        """How fast `counters` have grown since the last call. The first call uses `read` too."""
        clock = self.machine.clock
        latest = _Mark(clock.uptime(), counters)
        self._marks = {
            other: marks
            for other, marks in self._marks.items()
            if latest.time - marks[-1].time < _LONGEST
        }
        marks = self._marks.get(key, [])
        earlier = [one for one in marks if latest.time - one.time >= _SHORTEST]
        if not earlier:
            earlier = [latest]
            await clock.sleep(_SHORTEST)
            counters = await read()
            latest = _Mark(clock.uptime(), counters)
        before = earlier[-1]
        # Calls in quick succession must not keep replacing the newer mark, or it would never age.
        self._marks[key] = marks if marks and marks[-1] not in earlier else [before, latest]
        return {
            name: max(0, count - before.counters.get(name, count)) / (latest.time - before.time)
            for name, count in counters.items()
        }


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 1) if whole else 0.0


def owner(uid: int, gid: int) -> Values:
    """An id that has no name stands for itself."""

    def name(find: Callable[[int], tuple[object, ...]], number: int) -> str:
        try:
            return str(find(number)[0])
        except KeyError:
            return str(number)

    return {
        "user": name(pwd.getpwuid, uid),
        "group": name(grp.getgrgid, gid),
        "uid": uid,
        "gid": gid,
    }


NO_OWNER = {"user": "", "group": "", "uid": -1, "gid": -1}
