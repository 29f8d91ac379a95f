"""The numbers in an incident's samples, placed for drawing."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import msgspec

from edged.core.data import Json
from edged.views.status import PastSample

WIDTH, HEIGHT = 300, 70

_MARGIN = 7
_MOST = 6


class Point(NamedTuple):
    x: float
    y: float
    text: str
    verdict: str


class Plot(NamedTuple):
    name: str
    low: str
    high: str
    points: list[Point]


def plots_of(samples: Sequence[PastSample]) -> list[Plot]:
    """One for each number or truth value that was read. Those that changed come first."""
    series = defaultdict[str, list[tuple[int, float]]](list)
    for at, sample in enumerate(samples):
        for name, value in _values(sample.readings):
            series[name].append((at, value))
    across = _scaled([datetime.fromisoformat(one.time).timestamp() for one in samples], WIDTH)
    chosen = sorted(series, key=lambda name: len({value for _, value in series[name]}) == 1)
    plots = []
    for name in chosen[:_MOST]:
        values = [value for _, value in series[name]]
        points = [
            Point(across[at], round(HEIGHT - up, 1), _text(value), samples[at].verdict)
            for (at, value), up in zip(series[name], _scaled(values, HEIGHT), strict=True)
        ]
        plots.append(Plot(name, _text(min(values)), _text(max(values)), points))
    return plots


def _values(readings: Sequence[str]) -> Iterator[tuple[str, float]]:
    """A reading is `TOOL read JSON`. One that was cut short for its length gives nothing."""
    seen = Counter[str]()
    for reading in readings:
        tool, _, text = reading.partition(" read ")
        seen[tool] += 1
        with suppress(msgspec.DecodeError, RecursionError):
            label = tool if seen[tool] == 1 else f"{tool} ({seen[tool]})"
            for path, value in _numbers(msgspec.json.decode(text), ()):
                yield f"{label} {'.'.join(path)}".strip(), value


def _numbers(value: Json, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], float]]:
    if isinstance(value, dict | list):
        for key, one in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers(one, (*path, str(key)))
    elif isinstance(value, int | float) and abs(value) < 1e100 and math.isfinite(value):
        yield path, value


def _scaled(values: Sequence[float], size: int) -> list[float]:
    low, high = min(values, default=0), max(values, default=0)
    shares = ((one - low) / (high - low) if high > low else 0.5 for one in values)
    return [round(_MARGIN + share * (size - 2 * _MARGIN), 1) for share in shares]


def _text(value: float) -> str:
    return str(value).lower() if isinstance(value, bool) else f"{value:.6g}"
