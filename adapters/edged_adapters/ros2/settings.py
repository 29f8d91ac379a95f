"""What the site file says about a ROS 2 device, and what real and simulated graphs both do."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from edged.devices import Expression, Simulated, Spec, Step, Template, Values

NAME = r"^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$"
TYPE = r"^[a-z]\w*/((msg|srv|action)/)?[A-Z]\w*$"


class SimulatedTopic(Spec, frozen=True, kw_only=True):
    message: Template | None = None
    age: Template | None = None
    """Of its latest message, in seconds, or null if there has been none."""
    publishers: Template | None = None


class SimulatedRos(Simulated, frozen=True, kw_only=True):
    lifecycle: str | None = None
    """The key of `state` that holds the node's lifecycle state."""
    parameters: Template | None = None
    topics: dict[str, SimulatedTopic] = {}

    def __post_init__(self) -> None:
        self.check_failures("timeout", "absent", "refused")


class RosSettings(Spec, frozen=True, kw_only=True):
    node: str | None = None
    """The node that this device stands for. With none, it is the graph as a whole."""
    simulated: SimulatedRos | bool = False

    def __post_init__(self) -> None:
        if self.node and not (self.node.startswith("/") and re.match(NAME, self.node)):
            raise ValueError(f"'{self.node}' is not a node's full name, such as /robot/planner")


class RosStep(Step, frozen=True, kw_only=True, rename={"with_": "with"}):
    service: str | None = None
    action: str | None = None
    publish: str | None = None
    type: str
    with_: Template | None = None
    require: Expression | None = None
    """Over `response`. If it is false, the node has refused."""

    def __post_init__(self) -> None:
        names = list(filter(None, (self.service, self.action, self.publish)))
        if len(names) != 1 or not re.match(NAME, names[0]):
            raise ValueError(
                "give one of 'service', 'action' and 'publish', with a name such as /a/b"
            )
        if not re.match(TYPE, self.type):
            raise ValueError(f"'{self.type}' is not a type such as std_srvs/srv/Trigger")

    @property
    def gives(self) -> Sequence[str]:
        return (
            ("status", "response", "feedback")
            if self.action
            else ("response",) * bool(self.service)
        )

    @property
    def interruptible(self) -> bool:
        return bool(self.action)


class Sample(NamedTuple):
    age: float
    message: Values


class Graph(Protocol):
    async def open(self) -> None: ...

    async def close(self) -> None: ...

    async def nodes(self) -> list[str]: ...

    async def publishers(self, topic: str) -> int: ...

    async def call(self, service: str, kind: str, request: Values, timeout: float) -> Values: ...

    async def act(self, action: str, kind: str, goal: Values, timeout: float) -> Values:
        """Its `status`, `response` and last `feedback`. A timeout or a cancel cancels the goal."""

    async def publish(self, topic: str, kind: str, message: Values, timeout: float) -> None: ...

    async def recent(self, topic: str, count: int, within: float) -> list[Sample]:
        """Newest first. If there has been none, it waits `within` for one."""
