"""Subscribes to one topic, and follows its publishers as they change."""

import math
import time
from collections.abc import Callable, Iterable
from typing import Any

from edged.devices import ToolError, ros_messages
from edged_adapters.ros2 import qos
from edged_adapters.ros2.qos import Policies
from edged_adapters.ros2.settings import Qos


class Subscriptions:
    """Its methods run on the node's thread, as does `hear(type, serialised message)`.

    Messages stay serialised, so that a camera's frames are not decoded just in case.
    """

    def __init__(
        self,
        node: Any,
        topic: str,
        chosen: Qos,
        depth: int,
        hear: Callable[[Any, bytes], None],
        *,
        counting: bool = False,
    ):
        self._node, self._topic, self._chosen, self._depth = node, topic, chosen, depth
        self._hear, self._counting = hear, counting
        self._made: dict[tuple[str, Policies], Any] = {}
        self.since = 0.0
        """When the latest was made. 0 until the topic has had a publisher."""
        self.full_at = -math.inf
        """When a queue was last found full, and so may have dropped a message."""

    def follow(self) -> None:
        from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

        publishers = self._node.get_publishers_info_by_topic(self._topic)
        if not (types := sorted({one.topic_type for one in publishers})):
            return  # the subscriptions stay, since a publisher mostly comes back as it was
        if len(types) > 1:
            # A node can hold one type for a topic, and a killed publisher is listed for a while.
            message = f"{self._topic} has publishers of several types: {', '.join(types)}"
            raise ToolError("bad_reply", message)
        offers = {
            Policies(
                one.qos_profile.reliability == ReliabilityPolicy.RELIABLE,
                one.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
            )
            for one in publishers
        }
        requests = qos.requests(self._topic, offers, self._chosen, counting=self._counting)
        wanted = {(types[0], one) for one in requests}
        self._drop(self._made.keys() - wanted)
        for key in wanted - self._made.keys():
            self._made[key] = self._subscribe(*key)
            self.since = time.monotonic()

    def destroy(self) -> None:
        self._drop(list(self._made))

    def _subscribe(self, name: str, policies: Policies) -> Any:
        def receive(raw: bytes) -> None:
            """Empty the queue. The executor takes one message a turn, and hides a backlog."""
            self._hear(kind, raw)
            for _ in range(self._depth - 1):
                with made.handle:
                    taken = made.handle.take_message(kind, True)
                if taken is None:
                    return
                self._hear(kind, taken[0])
            self.full_at = time.monotonic()

        kind, profile = ros_messages.interface(name, "msg"), policies.profile(self._depth)
        made = self._node.create_subscription(kind, self._topic, receive, profile, raw=True)
        return made

    def _drop(self, keys: Iterable[tuple[str, Policies]]) -> None:
        for key in keys:
            self._node.destroy_subscription(self._made.pop(key))
