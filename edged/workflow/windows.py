"""Statistics over a sliding window, in fixed memory however many readings it covers."""

from collections import deque
from functools import reduce
from typing import NamedTuple

SLICES = 60
"""Readings leave a window a slice at a time, so it can be too long by one slice."""


class Summary(NamedTuple):
    """Of some readings. Its sums are about their means, so a large counter keeps its precision."""

    start: float
    readings: int
    min: float
    max: float
    mean: float
    mean_time: float
    time_squares: float = 0
    products: float = 0

    @property
    def slope(self) -> float:
        """The change in a second, by least squares."""
        return self.products / self.time_squares if self.time_squares else 0


def _merge(earlier: Summary, later: Summary) -> Summary:
    readings = earlier.readings + later.readings
    share = later.readings / readings
    weight = earlier.readings * share
    rise, run = later.mean - earlier.mean, later.mean_time - earlier.mean_time
    return Summary(
        earlier.start,
        readings,
        min(earlier.min, later.min),
        max(earlier.max, later.max),
        earlier.mean + rise * share,
        earlier.mean_time + run * share,
        earlier.time_squares + later.time_squares + run * run * weight,
        earlier.products + later.products + run * rise * weight,
    )


class Window:
    """The readings of the last `span` seconds, and enough before them to cover all of it."""

    def __init__(self, span: float):
        self._span = span
        self._slices = deque[Summary]()

    def add(self, time: float, value: float) -> None:
        slices, one = self._slices, Summary(time, 1, value, value, value, time)
        if slices and time - slices[-1].start < self._span / SLICES:
            one = _merge(slices.pop(), one)
        slices.append(one)
        while len(slices) > 1 and slices[1].start <= time - self._span:
            slices.popleft()

    def summary(self) -> Summary:
        return reduce(_merge, self._slices)
