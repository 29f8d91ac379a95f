"""A watch's latest samples. They are kept in memory only, so a healthy board writes nothing."""

from collections import deque

from edged.core.clock import Clock, timestamp
from edged.core.data import Values
from edged.core.samples import Sample

SIZE = 10


class Ring:
    def __init__(self, clock: Clock):
        self._clock = clock
        self._samples = deque[tuple[float, Sample]](maxlen=SIZE)

    def add(self, sample: Sample) -> None:
        self._samples.append((self._clock.now(), sample))

    @property
    def latest(self) -> Sample | None:
        return self._samples[-1][1] if self._samples else None

    @property
    def age(self) -> float | None:
        """Seconds since the latest was taken."""
        return round(self._clock.now() - self._samples[-1][0], 1) if self._samples else None

    def evidence(self) -> tuple[Values, ...]:
        offset = self._clock.wall() - self._clock.now()
        return tuple(
            {
                "time": timestamp(taken + offset),
                "verdict": one.verdict,
                "text": one.cause or "; ".join(one.readings),
                "readings": list(one.readings),
            }
            for taken, one in self._samples
        )
