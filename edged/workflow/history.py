"""What a check with a trend has read, and the verdict on it. It is kept in memory only."""

from collections.abc import Iterator
from typing import TypeAlias
from weakref import WeakKeyDictionary

from edged.core.clock import format_duration
from edged.core.journal import Journal
from edged.core.samples import Sample
from edged.workflow.trends import Bounds, Rate, Trend
from edged.workflow.windows import Window
from edged.workflow.wording import shown

_TOLERATED_GAP = 0.1
"""The part of its shortest window for which readings may be missing."""
_SLOWEST_READ = 120
"""Seconds. Readings further apart than this and two periods have a gap, whatever its cause."""
_STATISTICS = {"mean": "mean", "min": "minimum", "max": "maximum"}


class Pending(Sample, frozen=True):
    """Unknown only because a window is not yet full. Nothing is wrong with edged."""


class OffTrend(Sample, frozen=True):
    """Failing because of a trend."""

    span: float = 0
    """How far back the readings that show it go."""
    lingers: bool = False
    """It goes on failing for up to `span` after the device has recovered."""


class History:
    """An unbroken series of readings. It starts again after a gap."""

    def __init__(self, trend: Trend):
        self._trend = trend
        self.clear()

    def clear(self) -> None:
        self._windows = {one.over: Window(one.over) for _, one in self._trend.statistics()}
        self._value: float | None = None
        self._first = self._last = self._changed = 0.0
        self._due = 0

    def expect(self) -> None:
        """Note that a reading is due. If another falls due before it comes, it was missed."""
        self._due += 1

    def add(self, now: float, value: float, every: float) -> None:
        """`every` is the usual time between two readings."""
        is_late = self._due > 1 or now - self._last > 2 * every + _SLOWEST_READ
        if is_late and now - self._last > _TOLERATED_GAP * min(self._trend.spans):
            self.clear()
        if self._value is None:
            self._first = now
        if value != self._value:
            self._changed = now
        self._value, self._last, self._due = value, now, 0
        for window in self._windows.values():
            window.add(now, value)

    @property
    def full_at(self) -> float:
        """When every window will be full."""
        return self._first + max(self._trend.spans)

    def judge(self, tool: str) -> Sample:
        """As of its latest reading. A trend that fails counts for more than one that is pending."""
        subject, held = f"{tool}: {self._trend.label}", self._last - self._first
        if self._value is None:
            return Pending("unknown", f"{subject} has not been read yet")
        if fault := next(self._faults(tool, self._value), None):
            return fault
        awaited = [one.over for _, one in self._trend.statistics() if held < one.over]
        if (within := self._trend.changes_within) and self._changed == self._first:
            awaited.append(within)
        if awaited:
            has, needs = format_duration(round(held)), format_duration(max(awaited))
            text = f"{subject} is {shown(self._value)}, and its trend has {has} of {needs} so far"
            return Pending("unknown", text)
        return Sample("healthy")

    def _faults(self, tool: str, value: float) -> Iterator[OffTrend]:
        trend, still = self._trend, self._last - self._changed
        if trend.changes_within and still >= trend.changes_within:
            lasted = format_duration(round(still) if still > 10 else round(still, 2))
            cause = f"{tool}: {trend.label} has stayed at {shown(value)} for {lasted}"
            yield OffTrend("failing", cause, span=trend.changes_within)
        for key, bounds in trend.statistics():
            if self._last - self._first < bounds.over:
                continue
            summary, over = self._windows[bounds.over].summary(), format_duration(bounds.over)
            if isinstance(bounds, Rate):
                per = bounds.per or bounds.over
                found = summary.slope * per
                text = f"{trend.label} changes by {shown(found)} per {format_duration(per)}"
                text += f" over the last {over}" * (per != bounds.over)
            else:
                found = getattr(summary, key)
                text = f"the {_STATISTICS[key]} of {trend.label} over {over} is {shown(found)}"
            if broken := _broken(bounds, found):
                cause = f"{tool}: {text}, which is not {broken}"
                yield OffTrend("failing", cause, span=bounds.over, lingers=True)


def _broken(bounds: Bounds, found: float) -> str | None:
    if bounds.below is not None and found >= bounds.below:
        return f"below {shown(bounds.below)}"
    if bounds.above is not None and found <= bounds.above:
        return f"above {shown(bounds.above)}"
    return None


ByCheck: TypeAlias = dict[int, History]
"""By the check's position under `health`."""


class RunHistories:
    """The histories of one workflow's open runs. A run that is loaded from the store has none."""

    def __init__(self) -> None:
        self._runs = WeakKeyDictionary[Journal, dict[str, ByCheck]]()

    def of(self, journal: Journal, namespace: str = "") -> ByCheck:
        return self._runs.setdefault(journal, {}).setdefault(namespace, {})

    def clear(self, journal: Journal) -> None:
        """After a write, since what was read before it says nothing of its effect."""
        for histories in self._runs.get(journal, {}).values():
            for history in histories.values():
                history.clear()
