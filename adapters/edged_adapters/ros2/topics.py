"""What edged keeps of a topic: its latest messages, their times of arrival, or its transforms.

The methods of these listeners run on the node's thread. Their times are `time.monotonic`'s.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from edged.devices import INTERNAL, ToolError, ros_messages
from edged_adapters.ros2 import cdr
from edged_adapters.ros2.frames import Link
from edged_adapters.ros2.settings import Qos, Sample, seconds_of
from edged_adapters.ros2.subscriptions import Subscriptions

Heard = TypeVar("Heard", covariant=True)

MAX_FRAMES = 10_000

_DEPTH = 100
"""For a topic whose every message counts. tf2's own listener has the same."""
_LEAST_DEPTH = 10
"""A shorter queue is often full, and a rate is then unknown."""


class Listener(Protocol[Heard]):
    @property
    def since(self) -> float:
        """When it began to listen to the present publishers. 0 until there has been one."""

    def follow(self) -> Heard:
        """Match the subscriptions to the publishers, and return what has been heard."""

    def destroy(self) -> None: ...


class RawMessage(NamedTuple):
    moment: float
    kind: Any
    raw: bytes


class Latest:
    """The last `count` messages, newest first."""

    def __init__(self, topic: str, chosen: Qos, count: int, node: Any):
        self._heard: deque[RawMessage] = deque(maxlen=count)
        self._source = Subscriptions(node, topic, chosen, chosen.depth or count, self._hear)

    @property
    def since(self) -> float:
        return self._source.since

    def follow(self) -> list[RawMessage]:
        self._source.follow()
        return list(self._heard)

    def destroy(self) -> None:
        self._source.destroy()

    def _hear(self, kind: Any, raw: bytes) -> None:
        self._heard.appendleft(RawMessage(time.monotonic(), kind, raw))


class Arrivals:
    """When each message of the last `over` seconds came, oldest first. No message is kept."""

    def __init__(self, topic: str, chosen: Qos, over: float, node: Any):
        self._topic, self._over, self._first = topic, over, 0.0
        self._moments: deque[float] = deque()
        depth = max(chosen.depth or _DEPTH, _LEAST_DEPTH)
        self._source = Subscriptions(node, topic, chosen, depth, self._hear, counting=True)

    @property
    def since(self) -> float:
        """From the first message, if one has come, because DDS takes a while to connect."""
        return max(self._source.since, self._first)

    def follow(self) -> list[float]:
        self._source.follow()
        if time.monotonic() - self._source.full_at <= self._over:
            message = f"edged fell behind in counting {self._topic}; raise its 'depth' under 'qos'"
            raise ToolError(INTERNAL, message)
        return list(self._moments)

    def destroy(self) -> None:
        self._source.destroy()

    def _hear(self, _kind: Any, _raw: bytes) -> None:
        self._moments.append(now := time.monotonic())
        if self._first < self._source.since:
            # After a long silence, it is the topic that has begun, and not the subscription.
            self._first = now if now - self._source.since < self._over else self._source.since
        while self._moments[0] < now - self._over:
            self._moments.popleft()


class Transforms:
    """The latest link of each frame, from a topic such as `/tf` and from its `/tf_static`."""

    def __init__(self, topic: str, qos_of: Callable[[str], Qos], node: Any):
        self._links: dict[str, tuple[str, float | None, float]] = {}
        self._sources = [
            Subscriptions(
                node, name, qos_of(name), qos_of(name).depth or _DEPTH, partial(self._hear, name)
            )
            for name in (topic, f"{topic}_static")
        ]
        self._topic = topic
        self._problem, self._problem_at = "", -math.inf

    @property
    def since(self) -> float:
        return max(one.since for one in self._sources)

    def follow(self) -> dict[str, Link]:
        for one in self._sources:
            one.follow()
        now = time.monotonic()
        return {
            child: Link(parent, stamp, now - moment)
            for child, (parent, stamp, moment) in self._links.items()
        }

    def check_understood(self, within: float) -> None:
        """Raise if a link may be missing only because edged could not take it in."""
        if time.monotonic() - self._problem_at <= within:
            raise ToolError("bad_reply", self._problem)

    def destroy(self) -> None:
        for one in self._sources:
            one.destroy()

    def _hear(self, topic: str, kind: Any, raw: bytes) -> None:
        now, is_static = time.monotonic(), topic != self._topic
        try:
            if kind.__name__ != "TFMessage":
                raise ToolError("bad_reply", f"its type is {kind.__name__}, and not TFMessage")
            for one in cdr.transforms(raw):
                if one.child not in self._links and len(self._links) >= MAX_FRAMES:
                    raise ToolError("bad_reply", f"it has more than {MAX_FRAMES} frames")
                self._links[one.child] = (one.parent, None if is_static else one.stamp, now)
        except ToolError as error:
            # A static transform is not sent again, so what was lost of it stays lost.
            self._problem = f"{topic}: {error.message}"
            self._problem_at = max(self._problem_at, math.inf if is_static else now)


def decode(heard: Iterable[RawMessage], now: float) -> list[Sample]:
    from rclpy.serialization import deserialize_message

    return [
        Sample(now - one.moment, ros_messages.to_data(deserialize_message(one.raw, one.kind)))
        for one in heard
    ]


def stamp_of(topic: str, message: RawMessage) -> float:
    """A header is nearly always the first field, and the rest is then left undecoded."""
    fields = message.kind.get_fields_and_field_types()
    if fields.get("header") != "std_msgs/Header":
        raise ToolError("bad_reply", f"{topic} is a {message.kind.__name__}, which has no header")
    if next(iter(fields)) == "header":
        return cdr.first_stamp(message.raw)
    return seconds_of(decode([message], 0)[0].message["header"]["stamp"])
