"""What the site file says about a ROS 2 device, and what real and simulated graphs both do."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, NamedTuple, Protocol

from msgspec import Meta

from edged.devices import Expression, Json, Simulated, Spec, Step, Template, Values, suggest
from edged_adapters.ros2.frames import Chain

NAME = r"^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$"
TYPE = r"^[a-z]\w*/((msg|srv|action)/)?[A-Z]\w*$"
MAX_WAIT = 10
"""Seconds that one read waits for a topic's message."""
CLOCK = "/clock"

_GIVEN = ("status", "response", "feedback")
_TEMPLATE = re.compile(r"\{\{.*\}\}|\{%.*%\}")


class Qos(Spec, frozen=True, kw_only=True):
    """The quality of service for one topic. With `auto`, edged matches each publisher."""

    reliability: Literal["auto", "reliable", "best_effort"] = "auto"
    durability: Literal["auto", "volatile", "transient_local"] = "auto"
    depth: Annotated[int, Meta(ge=1, le=5000)] | None = None
    """How many messages may queue."""


class SimulatedTopic(Spec, frozen=True, kw_only=True):
    message: Template | None = None
    age: Template | None = None
    """The age of its latest message in seconds, or null if there has been none."""
    publishers: Template | None = None
    rate: Template | None = None
    """Messages a second, up to the latest. 10 by default."""
    delay: Template | None = None
    """How old a message's header stamp is when it arrives, in seconds."""
    stamp: Template | None = None
    """The header stamp itself, in seconds, in place of `delay`."""
    reliability: Literal["reliable", "best_effort"] = "reliable"
    durability: Literal["volatile", "transient_local"] = "volatile"


class SimulatedTransform(Spec, frozen=True, kw_only=True):
    parent: str
    age: Template | None = None
    """Its age in seconds, or null if it has never been sent."""
    static: bool = False


class SimulatedRos(Simulated, frozen=True, kw_only=True):
    lifecycle: str | None = None
    """The key of `state` that holds the node's lifecycle state."""
    parameters: Template | None = None
    topics: dict[str, SimulatedTopic] = {}
    transforms: dict[str, SimulatedTransform] = {}
    """By the name of the child frame."""

    def __post_init__(self) -> None:
        self.check_failures("timeout", "absent", "refused")


class RosSettings(Spec, frozen=True, kw_only=True):
    node: str | None = None
    """The node that this device stands for. With none, it is the graph as a whole."""
    qos: dict[str, Qos] = {}
    """By the name of the topic."""
    use_sim_time: bool | None = None
    """Whether stamps are by `/clock`. It must be set if that topic has a publisher."""
    simulated: SimulatedRos | bool = False

    def __post_init__(self) -> None:
        if self.node and not (self.node.startswith("/") and re.match(NAME, self.node)):
            raise ValueError(f"'{self.node}' is not a node's full name, such as /robot/planner")
        for topic in self.qos:
            if not (topic.startswith("/") and re.match(NAME, topic)):
                raise ValueError(f"'{topic}' in 'qos' is not a topic's full name, such as /scan")

    def qos_of(self, topic: str) -> Qos:
        return self.qos.get("/" + topic.removeprefix("/"), Qos())


class RosStep(Step, frozen=True, kw_only=True, rename={"with_": "with"}):
    service: str | None = None
    action: str | None = None
    publish: str | None = None
    type: str
    with_: Template | None = None
    require: Expression | None = None
    """A test of the answer. If it is false, the call fails as `rejected`."""

    def __post_init__(self) -> None:
        names = list(filter(None, (self.service, self.action, self.publish)))
        keys = _keys(self.with_.item.plain()) if self.with_ else ()
        for text in (*names, self.type, *keys, self.require.source if self.require else ""):
            if found := _TEMPLATE.search(text):
                raise ValueError(
                    f"{found[0]} would be taken literally; only the values in 'with' are templates"
                )
        for name, _, _ in self.require.references if self.require else ():
            if name not in _GIVEN:
                raise ValueError(f"'require' cannot use '{name}'{suggest(name, _GIVEN)}")
        if len(names) != 1 or not re.match(NAME, names[0]):
            raise ValueError(
                "give one of 'service', 'action' and 'publish', with a name such as /a/b"
            )
        if not re.match(TYPE, self.type):
            raise ValueError(f"'{self.type}' is not a type such as std_srvs/srv/Trigger")

    @property
    def gives(self) -> Sequence[str]:
        return _GIVEN if self.action else ("response",) * bool(self.service)

    @property
    def interruptible(self) -> bool:
        return bool(self.action)


def _keys(value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for one in value if isinstance(value, list) else ():
        yield from _keys(one)


class Sample(NamedTuple):
    age: float
    message: Values


class Stamped(NamedTuple):
    stamp: float
    received: float
    """Seconds since it arrived."""


def seconds_of(time: Values) -> float:
    """Of a `builtin_interfaces/Time`."""
    return float(time["sec"] + time.get("nanosec", 0) / 1e9)


class Graph(Protocol):
    async def open(self) -> None: ...

    async def close(self) -> None: ...

    async def nodes(self) -> list[str]: ...

    async def publishers(self, topic: str) -> int: ...

    async def call(
        self, service: str, kind: str, request: Values, timeout: float, *, repeatable: bool = False
    ) -> Values:
        """Call a service. A `repeatable` request may be sent twice."""

    async def act(self, action: str, kind: str, goal: Values, timeout: float) -> Values:
        """Send a goal, and return its `status`, `response` and last `feedback`.

        A timeout or a cancel also cancels the goal.
        """

    async def publish(self, topic: str, kind: str, message: Values, timeout: float) -> None: ...

    async def recent(self, topic: str, count: int, within: float) -> list[Sample]:
        """The latest messages, newest first. If there are none, wait up to `within` for one."""

    async def stamp(self, topic: str, within: float) -> Stamped | None:
        """The header stamp of the latest message. It waits as `recent` does."""

    async def arrivals(self, topic: str, over: float) -> list[float]:
        """The age of each message of the last `over` seconds, youngest first."""

    async def chain(self, topic: str, source: str, target: str, within: float) -> Chain:
        """The transforms between two frames. At first, wait up to `within` for fresh ones."""
