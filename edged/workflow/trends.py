"""The keys of a health check that judge a reading over time."""

import math
import re
from collections.abc import Iterator

from edged.syntax import Duration, Expression, Spec

TREND_KEYS = ("changes_within", "mean", "min", "max", "rate")


class Bounds(Spec, frozen=True, kw_only=True):
    """Where a statistic of the last `over` must be, for the check to pass."""

    over: Duration
    below: float | None = None
    above: float | None = None

    def __post_init__(self) -> None:
        limits = [one for one in (self.above, self.below) if one is not None]
        if not self.over:
            raise ValueError("'over' must be longer than 0s")
        if not limits or not all(map(math.isfinite, limits)):
            raise ValueError("give a number for 'below', 'above' or both, to say what is healthy")
        if len(limits) == 2 and limits[0] >= limits[1]:
            raise ValueError(
                "'above' and 'below' say what is healthy, so 'above' must be the smaller"
            )


class Rate(Bounds, frozen=True, kw_only=True):
    per: Duration | None = None
    """The limits are a change in this much time. By default it is `over`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.per is not None and not self.per:
            raise ValueError("'per' must be longer than 0s")


class Trend(Spec, frozen=True, kw_only=True):
    value: Expression | None = None
    """The number to follow."""
    changes_within: Duration | None = None
    mean: Bounds | None = None
    min: Bounds | None = None
    max: Bounds | None = None
    rate: Rate | None = None

    def __post_init__(self) -> None:
        given = [key for key in TREND_KEYS if getattr(self, key) is not None]
        if given and not self.value:
            raise ValueError(f"'{given[0]}' needs a 'value', as in 'value: result.litres'")
        if self.value and not given:
            raise ValueError(f"'value' needs one of: {', '.join(TREND_KEYS)}")
        if self.changes_within is not None and not self.changes_within:
            raise ValueError("'changes_within' must be longer than 0s")

    @property
    def label(self) -> str:
        """What to call the value in a sentence."""
        source = self.value.source if self.value else ""
        return found[1] if (found := re.fullmatch(r"result\.([\w.]+)", source)) else f"`{source}`"

    @property
    def spans(self) -> list[float]:
        """The length of each of its windows."""
        return [*filter(None, [self.changes_within]), *(one.over for _, one in self.statistics())]

    def statistics(self) -> Iterator[tuple[str, Bounds]]:
        found = {"mean": self.mean, "min": self.min, "max": self.max, "rate": self.rate}
        return ((key, bounds) for key, bounds in found.items() if bounds)
