"""The keys of a workflow's `watch`: when to check, what opens an incident, and what mutes it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Self

from msgspec import Meta, field

from edged.core.data import Values
from edged.syntax import Duration, Expression, Item, Name, Spec, Template, Text, check_keys, parse

_TIME = r"\s*([01]?\d|2[0-3]):([0-5]\d)\s*"
_SHORTEST_PERIOD = 0.05


@dataclass(frozen=True)
class Quorum:
    """How many of the latest samples must fail: `3 of 5`, or `3` for three in a row."""

    failures: int
    samples: int

    @classmethod
    def parse(cls, item: Item) -> Self:
        found = re.fullmatch(r"\s*(\d{1,3})(?:\s*(?:of|/)\s*(\d{1,3}))?\s*", item.string())
        if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
            item.fail(f"expected a count of failing samples, such as '3 of 5', found '{item.text}'")
        return cls(int(found[1]), int(found[2] or found[1]))


class Condition(Spec, frozen=True, kw_only=True):
    """A read, and a test of its result."""

    call: Name
    when: Expression
    with_: dict[str, Template] = field(name="with", default_factory=dict)
    says: Text | None = None
    """The cause to give when it holds."""


@dataclass(frozen=True)
class Hours:
    """A part of each day, such as `21:00-06:00`, in the board's local time."""

    start: int
    end: int

    @classmethod
    def parse(cls, item: Item) -> Self:
        if not (found := re.fullmatch(f"{_TIME}(?:-|\N{EN DASH}|to){_TIME}", item.string())):
            item.fail(f"'{item.text}' is not a span of the day, such as 21:00-06:00")
        return cls(60 * int(found[1]) + int(found[2]), 60 * int(found[3]) + int(found[4]))

    def contains(self, wall: float) -> bool:
        """Whether the time `wall` is within these hours."""
        now, day = datetime.fromtimestamp(wall), 24 * 60
        return (60 * now.hour + now.minute - self.start) % day < (self.end - self.start) % day


@dataclass(frozen=True)
class Schedule:
    """A fixed period of uptime, or a local time of day."""

    period: float = 0
    at: tuple[int, int] | None = None

    @classmethod
    def parse(cls, item: Item) -> Self:
        if found := re.fullmatch(_TIME, item.string()):
            return cls(at=(int(found[1]), int(found[2])))
        if (period := Duration.parse(item)) < 1:
            item.fail("a schedule is a time of day such as 03:00, or a period of 1s or more")
        return cls(period)

    def came_between(self, earlier: float, wall: float) -> bool:
        """Whether its time of day came after `earlier`, and no later than `wall`."""
        assert self.at is not None
        now = datetime.fromtimestamp(wall)
        latest = now.replace(hour=self.at[0], minute=self.at[1], second=0, microsecond=0)
        return (latest - timedelta(days=latest > now)).timestamp() > earlier


# Each short form of a trigger: the tool that it reads, its other keys, and when it fires.
_TRIGGERS: Mapping[str, tuple[str, Values, str]] = {
    "edge": ("edges", {"since": "{{ elapsed }}"}, "result.rising"),
    "log": ("log", {"since": "{{ elapsed }}", "match": None}, "result.count"),
    "silence": ("listen", {"within": "2s", "id": None}, "not result.heard"),
    "stale": ("topic", {"within": "3s", "topic": None}, "not result.fresh"),
    "diagnostic": (
        "diagnostics",
        {"within": "3s", "match": None},
        "result.level in ['error', 'stale']",
    ),
}
_EDGES = {
    "active": "result.rising",
    "inactive": "result.falling",
    "either": "result.rising + result.falling",
}


class Trigger:
    """An item of `on`. It is parsed into a `Schedule` or a `Condition`."""

    @staticmethod
    def parse(item: Item) -> Condition | Schedule:
        given = item.mapping()
        if "schedule" in given:
            check_keys(item, ("schedule",))
            return parse(given["schedule"], Schedule)
        if not (kind := next((kind for kind in _TRIGGERS if kind in given), None)):
            check_keys(item, ("call", "when", "with", "says", "schedule", *_TRIGGERS))
            return parse(item, Condition)
        tool, args, when = _TRIGGERS[kind]
        check_keys(item, (kind, *args.keys() - {"since"}, *["to"] * (kind == "edge")))
        if to := given.get("to"):
            when = _EDGES.get(to.string()) or to.fail(f"'to' is one of: {', '.join(_EDGES)}")
        args = {key: value for key, default in args.items() if (value := given.get(key, default))}
        long_form = {"call": f"{given[kind].string()}.{tool}", "with": args, "when": when}
        return parse(Item.of(long_form, item.place), Condition)


class Watch(Spec, frozen=True, kw_only=True):
    every: Duration = Duration(30)
    fail: Quorum = Quorum(3, 3)
    clear: Annotated[int, Meta(ge=1, le=1000)] = 3
    grace: Duration = Duration(0)
    again: Duration | None = None
    mute: tuple[Hours | Condition, ...] = ()
    on: tuple[Trigger, ...] = ()
    needs: tuple[Name, ...] = ()

    def __post_init__(self) -> None:
        if self.every < _SHORTEST_PERIOD:
            raise ValueError("'every' must be at least 50ms")


def overridden(written: Item | None, by_site: Item | None) -> Item | None:
    """The workflow's `watch`, with the site file's keys on top. `watch: false` removes it."""
    if by_site is None or by_site.value is False:
        return None if by_site else written
    own = {} if by_site.value is True else by_site.mapping()
    return Item((written.mapping() if written else {}) | own, by_site.place)
