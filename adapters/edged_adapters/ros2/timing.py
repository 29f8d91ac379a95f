"""The tools that judge a topic or a transform by its times: `rate`, `stamp` and `transform`."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from edged.devices import INTERNAL, Clock, Json, Tool, ToolError, Values, format_duration, seconds
from edged_adapters.ros2 import specs
from edged_adapters.ros2.settings import CLOCK, MAX_WAIT, Graph, seconds_of

_SHORTEST_WINDOW, _LONGEST_WINDOW = 0.1, 600
_AHEAD = 5
"""Seconds that a stamp may be ahead. AMCL, for one, dates its transform ahead on purpose."""
_YEAR_2000 = 946_684_800


class RosTime(NamedTuple):
    seconds: float
    source: Literal["system", "simulation", "undecided"]
    """`undecided` is the system's time, when `/clock` is published and the site has not chosen."""


def rate_of(ages: Sequence[float], over: float) -> Values:
    """`ages` are those of the messages in the window, youngest first.

    The mean interval alone would stay the same when a topic stops. So a silence at either end of
    the window counts too, by as much as it is longer than that mean.
    """
    hz = len(ages) / over
    if len(ages) > 1:
        mean = (ages[-1] - ages[0]) / (len(ages) - 1)
        ends = max(0, ages[0] - mean) + max(0, over - ages[-1] - mean)
        hz = (len(ages) - 1) / (ages[-1] - ages[0] + ends)
    gap = max(older - newer for newer, older in pairwise([0, *ages, over]))
    return {"hz": round(hz, 3), "messages": len(ages), "longest_gap": round(gap, 3)}


def age_of(what: str, stamp: float, received: float, now: RosTime, within: float) -> float:
    """The age of a stamp that arrived `received` seconds ago.

    Raises:
        ToolError: The stamp is by some other clock than `now`, so its age cannot be known.
    """
    age, problem = now.seconds - stamp, ""
    if not stamp:
        problem = "is zero, so its publisher does not set it"
    elif age < -max(within, _AHEAD):
        problem = f"is {format_duration(-age)} in the future, so the clocks disagree"
    elif age > within and stamp < _YEAR_2000 <= now.seconds:
        problem = "is not a date, and may be simulated time or an uptime"
    if now.source == "undecided" and (problem or max(age, received) > within):
        message = f"{CLOCK} has a publisher; set the device's 'use_sim_time' to true or false"
        raise ToolError(INTERNAL, message)
    # Silence is a fault whatever the stamp says, unless a simulation may be slow or paused.
    silence = -math.inf if now.source == "simulation" else received
    if problem and silence <= within:
        raise ToolError("bad_reply", f"the stamp of {what} {problem}")
    return silence if problem else max(age, silence)


class Timing:
    def __init__(self, graph: Graph, clock: Clock, use_sim_time: bool | None):
        self._graph, self._clock, self._use_sim_time = graph, clock, use_sim_time

    def tools(self) -> Sequence[Tool]:
        return [
            Tool(specs.RATE, self._rate, check=_over),
            Tool(specs.STAMP, self._stamp, check=within_of),
            Tool(specs.TRANSFORM, self._transform, check=within_of),
        ]

    async def _rate(self, args: Values, _timeout: float) -> Json:
        topic, over = args["topic"], _over(args)
        rate = rate_of(await self._graph.arrivals(topic, over), over)
        return rate | {"publishers": await self._graph.publishers(topic)}

    async def _stamp(self, args: Values, _timeout: float) -> Json:
        topic, within = args["topic"], within_of(args)
        await self._await_clock()
        age = received = None
        if latest := await self._graph.stamp(topic, within):
            received = round(latest.received, 3)
            age = age_of(topic, latest.stamp, latest.received, await self._now(), within)
        return {
            "fresh": age is not None and age <= within,
            "age": age and round(age, 3),
            "received": received,
            "publishers": await self._graph.publishers(topic),
        }

    async def _transform(self, args: Values, _timeout: float) -> Json:
        source, target = (args[key].removeprefix("/") for key in ("source", "target"))
        within = within_of(args)
        await self._await_clock()
        chain = await self._graph.chain(args["topic"], source, target, within)
        if chain.gap:
            return {"fresh": False, "connected": False, "age": None, "detail": chain.gap}
        now, ages = await self._now(), []
        for child, link in chain.moving.items():
            name = f"{link.parent} -> {child}"
            ages.append((age_of(name, link.stamp or 0, link.received, now, within), name))
        age, oldest = max(ages, default=(0, ""))
        detail = f"the oldest link is {oldest}" if oldest else "every link is static"
        return {"fresh": age <= within, "connected": True, "age": round(age, 3), "detail": detail}

    async def _await_clock(self) -> None:
        """The first reading of `/clock` takes a while, during which a stamp must not be aging."""
        if self._use_sim_time:
            await self._now()

    async def _now(self) -> RosTime:
        if not self._use_sim_time:
            undecided = self._use_sim_time is None and await self._graph.publishers(CLOCK)
            return RosTime(self._clock.wall(), "undecided" if undecided else "system")
        for latest in await self._graph.recent(CLOCK, 1, MAX_WAIT):
            if latest.age <= MAX_WAIT:
                return RosTime(seconds_of(latest.message["clock"]), "simulation")
        raise ToolError(INTERNAL, f"'use_sim_time' is set, and {CLOCK} is silent")


def within_of(args: Values) -> float:
    return seconds(args["within"])


def _over(args: Values) -> float:
    if not _SHORTEST_WINDOW <= (over := seconds(args["over"])) <= _LONGEST_WINDOW:
        raise ValueError("'over' must be from 100ms to 10m")
    return over
